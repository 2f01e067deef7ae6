"""From a library's files to volumes: finding them, registering them in shards, and reading their pages."""
