"""From a library's deliveries to issues and scans: finding them, registering them in shards, and opening them."""
