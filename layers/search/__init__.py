"""The search index: built from the public tables, read through a memory map."""
