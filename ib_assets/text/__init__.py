"""The stage that runs kept lines together into blocks, and cuts them into sentences and paragraphs."""
