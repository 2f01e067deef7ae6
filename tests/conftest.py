import os
from pathlib import Path

import pytest
from hypothesis import settings

from typecase.network import disable_telemetry

disable_telemetry()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    """The sample corpus, which users do not have."""
    path = Path(os.environ.get("TYPECASE_CORPUS", Path(__file__).parents[2] / "shared/data"))
    if not (path / "books").is_dir():
        pytest.skip("the sample corpus is absent: set TYPECASE_CORPUS")
    return path.resolve()


def pytest_collection_modifyitems(items):
    """The UI's backfill waits minutes on Dagster's daemon, so it starts first, and the slow graph tests follow."""
    items.sort(key=lambda item: (item.path.name != "test_ui.py", "orchestration" not in item.path.parts))
