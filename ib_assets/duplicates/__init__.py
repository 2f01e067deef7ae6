"""The stage that finds duplicates across the collection: the books' tables and steps around `typecase.duplicates`."""
