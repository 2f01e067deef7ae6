"""What a user meets outside Dagster: the command line, the viewer, fetching, the demo and withdrawal."""
