"""The exports of chat and tracing tools, turned into plain log rows."""
