"""The stage that lets people check the newspapers: corrections, doubtful pages and the search index."""
