"""The records with which a pipeline, or a plugin, declares its tables, steps, checks and stages."""
