"""The work behind `typecase export`: bringing the tables up to date, writing them out, and logging the files."""
