"""Speed beside peers, and at scale. docs/figures.md has the commands and the results."""
