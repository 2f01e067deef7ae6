"""The stage that lets people check the books: corrections, doubtful pages and the search index."""
