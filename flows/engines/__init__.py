"""Where a step's jobs run: in worker processes, or as Prefect tasks here or on Dask."""
