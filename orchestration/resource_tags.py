"""What an asset needs of a machine, as each scheduler wants to hear it."""

import json
from dataclasses import dataclass

from typecase.steps import Needs


@dataclass(frozen=True)
class Placement:
    pool: str
    op_tags: dict[str, str]
    """Tags on an asset never reach its op, which is where Celery and Kubernetes look."""


def placement(needs: Needs) -> Placement:
    queue = "gpu" if needs.gpus else "cpu"
    resources = {"requests": {"cpu": str(needs.cpus), "memory": f"{needs.memory_gb}Gi"}}
    if needs.gpus:
        resources["limits"] = {"nvidia.com/gpu": str(needs.gpus)}
    kubernetes = json.dumps({"container_config": {"resources": resources}})
    return Placement(queue, {"dagster-celery/queue": queue, "dagster-k8s/config": kubernetes})
