"""The stage that joins crops into articles."""
