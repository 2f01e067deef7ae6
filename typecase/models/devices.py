"""Which device a process runs its models on."""

import multiprocessing

from typecase.errors import MachineFault
from typecase.models import Model


def device_for(model: Model) -> str:
    """Return a GPU if there is one, else the CPU. The workers of a machine take its GPUs in turn."""
    import torch

    if torch.cuda.is_available():
        number = multiprocessing.current_process().name.rpartition("-")[2]
        index = int(number) % torch.cuda.device_count() if number.isdecimal() else 0
        # Libraries put what they make on the current device.
        torch.cuda.set_device(index)
        return f"cuda:{index}"
    if model.needs_gpu:
        raise MachineFault(
            f"models.profile is 'gpu', and torch finds no GPU for {model.name!r}. Check the driver and that torch was "
            f"built for CUDA. To use the processor, set models.profile=cpu, and {model.setting} if you want this model."
        )
    return "cpu"
