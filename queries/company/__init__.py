"""Questions across repositories: which one is meant, links between them, what git knows."""
