"""The schedules of opora.toml, and the Prefect server that fires them."""
