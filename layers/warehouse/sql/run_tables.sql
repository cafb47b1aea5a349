SELECT table_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (database_oid, table_oid)
WHERE database_name = current_database() AND schema_name = 'internal' AND column_name = 'run'
