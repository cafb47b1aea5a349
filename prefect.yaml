# Deployments for a team's own Prefect workers: edit the pool, paths and times, then run
# `prefect deploy --all`. The workers need Opora installed and these paths mounted.
name: opora

# Opora is an installed package, so there is no code to pull.
pull: []

definitions:
  pool: &pool
    name: opora

# Set no concurrency_limit: a crash of the server leaves its slot taken for good. The flows
# themselves cancel a firing that finds the last one still running.
deployments:
  - name: nightly-index
    entrypoint: opora.flows.prefect_flows.reindex
    work_pool: *pool
    schedules:
      - cron: "0 3 * * *"
        timezone: UTC
    # Prefect stores parameters, so the repositories and their credentials stay in opora.toml.
    parameters:
      config: /srv/opora/opora.toml
      db: /srv/opora/opora.duckdb
      retries: 2

  - name: nightly-replay
    entrypoint: opora.flows.prefect_flows.reroute
    work_pool: *pool
    schedules:
      - cron: "0 4 * * *"
        timezone: UTC
    parameters:
      log: /srv/opora/logs
      # Under this name, each run takes only the rows that no earlier one has.
      schedule: nightly
      config: /srv/opora/opora.toml
      db: /srv/opora/opora.duckdb
      retries: 2
