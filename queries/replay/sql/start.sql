SET preserve_insertion_order = false;
-- The first 64 bits of a digest. DuckDB's SHA-1 takes a third of the time of its MD5.
CREATE MACRO key_of(text) AS ('0x' || left(sha1(text), 16))::UBIGINT;
-- Every step can join these, whether or not an earlier one has filled them.
CREATE TABLE heads (repo VARCHAR, snapshot_id VARCHAR);
CREATE TABLE repo_spellings (spelling VARCHAR, repo VARCHAR);
CREATE TABLE timeline (repo VARCHAR, since TIMESTAMP, snapshot_id VARCHAR);
CREATE TABLE roles (spelling VARCHAR, role VARCHAR);
CREATE TABLE replayed (row_key VARCHAR);
CREATE TABLE turns (position BIGINT, route_id UBIGINT, context VARCHAR);
CREATE TABLE routes (route_id UBIGINT, route VARCHAR);
CREATE VIEW log_rows AS FROM read_parquet(getvariable('log_files'), hive_partitioning = false);
