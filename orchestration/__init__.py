"""Dagster definitions, the runner and the command line."""
