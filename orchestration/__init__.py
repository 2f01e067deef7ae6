"""Runs the pipelines with Dagster.

Start at `definitions`, which gathers the `assets`, `jobs`, `schedules`, `sensors` and `io_manager`. `execution` works
out what is stale and computes it, `cluster` sends steps to Celery workers, and `app` holds the command line and the
viewer.
"""
