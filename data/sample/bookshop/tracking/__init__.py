"""A side service that tells customers where their parcels are."""
