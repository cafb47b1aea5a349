SELECT {columns} FROM internal.{table} WHERE repo = $repo ORDER BY committed_at DESC, rowid
