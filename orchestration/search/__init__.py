"""Search across books and newspapers, for `typecase search` and the viewer."""
