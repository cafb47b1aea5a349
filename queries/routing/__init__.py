"""From the words of a question to what should be retrieved for it. Uses no index."""
