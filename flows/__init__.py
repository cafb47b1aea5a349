"""Prefect flows, schedules, the command line and settings: thin wrappers over the steps."""
