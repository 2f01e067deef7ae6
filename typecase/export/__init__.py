"""What the exports of both pipelines share: where they may go, their log, and a dataset's files, card and skill."""
