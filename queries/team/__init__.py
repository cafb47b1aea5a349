"""Roles, agents, their names, and the coordinator."""
