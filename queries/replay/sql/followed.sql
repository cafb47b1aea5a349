DROP TABLE turns;
DROP TABLE routes;
CREATE VIEW turns AS FROM read_parquet(getvariable('turn_files'), hive_partitioning = false);
CREATE VIEW routes AS FROM read_parquet(getvariable('route_files'), hive_partitioning = false);
