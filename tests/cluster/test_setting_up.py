import pytest
import yaml

from orchestration.cluster.devices import chosen_devices
from orchestration.instance import configure_instance
from tests.orchestration.running import typecase
from typecase.errors import BadSetting
from typecase.home import open_home
from typecase.home.settings import Cluster
from typecase.home.settings_file import load_settings

CLUSTER = Cluster(postgres="postgres://typecase@127.0.0.1/books", redis="redis://127.0.0.1", runs=20)


def test_switching_storage_removes_the_others_keys_and_keeps_the_users(tmp_path):
    home = open_home(tmp_path, create=True)
    home.instance.mkdir()
    (file := home.instance / "dagster.yaml").write_text("run_retries: {enabled: true}")
    seen = []
    for cluster in (Cluster(), CLUSTER, Cluster()):
        configure_instance(home, cluster)
        seen.append(yaml.safe_load(file.read_text()))
    alone, shared, alone_again = seen
    assert alone == alone_again
    assert alone.keys() ^ shared.keys() == {"event_log_storage", "storage"}
    assert shared["storage"] == {"postgres": {"postgres_url": "postgresql+psycopg2://typecase@127.0.0.1/books"}}
    assert {"key": "dagster/backfill", "limit": 20} in shared["concurrency"]["runs"]["tag_concurrency_limits"]
    assert shared["run_retries"] == {"enabled": True}


@pytest.mark.parametrize(
    ("assignment", "remedy"),
    [
        ("cluster.postgres=postgresql://me:word@127.0.0.1/books", "set PGPASSWORD"),
        ("cluster.postgres=postgresql://me@127.0.0.1/books?password=word", "set PGPASSWORD"),
        ("cluster.redis=redis://:word@127.0.0.1", "set TYPECASE_REDIS_PASSWORD"),
        ("cluster.redis=127.0.0.1:6379", "write it as redis://"),
        ("cluster.redis=redis://127.0.0.1:port", "Port"),
        ("cluster.redis=redis://127.0.0.1", "set both"),
    ],
)
def test_a_wrong_address_is_refused(tmp_path, assignment, remedy):
    with pytest.raises(BadSetting, match=remedy):
        load_settings(tmp_path / "typecase.toml", [assignment])


def test_devices_come_from_the_option_then_the_environment_then_the_driver(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6")
    assert chosen_devices("1, 0,1") == ["1", "0"]
    assert chosen_devices(None) == ["4", "6"]
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    with pytest.raises(BadSetting, match="No GPU was found"):
        chosen_devices(None)
    (driver := tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GPU-a1\necho GPU-b2\n")
    driver.chmod(0o755)
    assert chosen_devices(None) == ["GPU-a1", "GPU-b2"]


def test_a_worker_needs_a_cluster(tmp_path):
    open_home(tmp_path, create=True)
    assert "has no cluster" in typecase("worker", "--home", tmp_path, status=2).err
    assert "--queue gpu" in typecase("worker", "--devices", "0", "--home", tmp_path, status=2).err
