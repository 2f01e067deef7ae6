"""What the datasets of both pipelines share: their folder, their Parquet files, their card and their skill."""
