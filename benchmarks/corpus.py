"""Where the sample books and scans lie. They are not in the repository."""

import os
from pathlib import Path


def corpus_folder() -> Path:
    return Path(os.environ.get("TYPECASE_CORPUS", "../shared/data"))
