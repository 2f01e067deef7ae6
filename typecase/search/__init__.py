"""Search by word and phrase: an index of where each word stands in each block or crop."""
