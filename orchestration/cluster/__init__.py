"""Runs steps on Celery workers."""
