"""From a folder or a git URL to the text of its files: check out, scan, read."""
