"""The stage that exports the newspapers: two Parquet datasets, and formats that give each scan a file."""
