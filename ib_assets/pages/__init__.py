"""The stage that finds pages which were scanned twice, and each page's printed number."""
