"""What every layer stands on: errors, ids, tables, the workspace, the base of settings."""
