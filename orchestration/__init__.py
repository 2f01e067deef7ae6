"""Runs the pipelines, and is all that a user meets.

A command is read in `cli`, and done in `commands` or in the folder named for it. A run then goes from `runner`, through
the `graph` of `assets`, to `freshness` (which items), `items` and `workers` (their rows) and `io_manager` (the file).
"""
