"""One module for each provider's wire contract, over a shared HTTP endpoint."""
