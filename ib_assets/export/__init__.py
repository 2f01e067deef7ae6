"""The stage that gets the books out: the `book_export` asset, the filters, and a writer for each format."""
