-- Every step can then join these, whether or not an earlier one has filled them.
SET preserve_insertion_order = false;
CREATE TABLE heads (repo VARCHAR, snapshot_id VARCHAR);
CREATE TABLE repo_spellings (spelling VARCHAR, repo VARCHAR);
CREATE TABLE timeline (repo VARCHAR, since TIMESTAMP, snapshot_id VARCHAR);
CREATE TABLE roles (spelling VARCHAR, role VARCHAR);
CREATE TABLE replayed (row_key VARCHAR);
CREATE TABLE turns (position BIGINT, route_id UBIGINT, context VARCHAR);
CREATE TABLE routes (route_id UBIGINT, route VARCHAR);
CREATE VIEW log_rows AS FROM read_parquet(getvariable('log_files'), hive_partitioning = false);
