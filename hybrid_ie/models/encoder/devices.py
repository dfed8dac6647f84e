"""The hardware on which torch runs a network: its device, precision and threads."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from hybrid_ie.errors import InputError
from hybrid_ie.parallel import get_cpu_count

logger = logging.getLogger(__name__)

CPU = torch.device("cpu")


def move_to_device(network: torch.nn.Module, device_name: str | None) -> torch.device:
    """Move the weights of `network` from the CPU to a working device, and return that device.

    Args:
        network: The network, which is moved in place.
        device_name: A torch device, such as "cpu" or "cuda:1". With None, the accelerator that
            torch lists is tried. If it fails, a warning is logged and the CPU is used.

    Raises:
        InputError: If `device_name` is invalid, or its device fails or lacks the memory.
    """
    # Backends raise unrelated classes: RuntimeError, AssertionError, ImportError and others.
    try:
        device = _find_default_device() if device_name is None else torch.device(device_name)
        _run_test_operation(device)
        network.to(device)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".: ")
        if device_name is not None:
            raise InputError(
                f"The device {device_name!r} cannot be used: {cause}. Set --device to a working "
                "torch device, such as cpu, or omit it."
            ) from None
        logger.warning(
            "The accelerator cannot be used: %s. The encoder runs on the CPU instead. "
            "Set --device cpu to skip this check.",
            cause,
        )
        device = CPU
        network.to(device)
    return device


def validate_device(device_name: str) -> None:
    """Raise InputError if `device_name` is invalid, or its device fails."""
    move_to_device(torch.nn.Identity(), device_name)


def _find_default_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or CPU


def _run_test_operation(device: torch.device) -> None:
    """Multiply two matrices on `device`, and read the result so that asynchronous errors surface.

    torch lists any device that its driver reports, even if it has no kernels for it or the device
    is reserved by another process.
    """
    matrix = torch.ones(2, 2, device=device)
    (matrix @ matrix).sum().item()


def has_native_bfloat16(device: torch.device) -> bool:
    """Return whether `device` has bfloat16 instructions.

    With them, bfloat16 is three times as fast as float32. Emulated, it is far slower.
    """
    if device.type == "cuda":
        with torch.cuda.device(device):
            return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@contextmanager
def use_all_threads() -> Iterator[None]:
    """Give torch one thread for each CPU, and restore the previous thread count on exit."""
    previous_thread_count = torch.get_num_threads()
    torch.set_num_threads(get_cpu_count())
    try:
        yield
    finally:
        torch.set_num_threads(previous_thread_count)
