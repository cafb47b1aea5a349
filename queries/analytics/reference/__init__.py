"""A cited Markdown reference of a repository, written from its code layers."""
