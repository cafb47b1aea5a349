"""Business rules, free of HTTP and of SQL."""
