"""The newspapers' exports: two Parquet datasets, and formats that give each scan a file."""
