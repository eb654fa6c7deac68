"""The devices that torch can use, and their names."""

import platform
import re

import psutil
import torch

from bench.errors import InputError


def resolve_devices(asked: str) -> list[str]:
    """`auto`, `cpu`, or GPU numbers such as `0,1`, as torch's names for them."""
    asked = asked.strip().lower()
    count = 0 if asked == "cpu" else torch.cuda.device_count() if torch.cuda.is_available() else 0
    if asked in ("auto", "cpu"):
        return ["cuda:0" if count else "cpu"]
    numbers = [part.strip().removeprefix("cuda:") for part in ("0" if asked in ("cuda", "gpu") else asked).split(",")]
    if not all(re.fullmatch("[0-9]+", number) for number in numbers):
        raise InputError(f"--device takes auto, cpu, or GPU numbers such as 0,1, not {asked!r}.")
    if max(map(int, numbers)) >= count:
        raise InputError(
            f"--device {asked}: torch finds {count or 'no'} CUDA GPU{'s' * (count != 1)} here. "
            "Use --device cpu, or see `bench doctor`."
        )
    return [f"cuda:{number}" for number in dict.fromkeys(map(int, numbers))]


def free_bytes(name: str) -> int:
    return psutil.virtual_memory().available if name == "cpu" else torch.cuda.mem_get_info(name)[0]


def use_device(name: str) -> torch.device:
    device = torch.device(name)
    if device.type == "cuda":
        torch.cuda.set_device(device)
        torch.backends.cudnn.deterministic = True
        torch.backends.cudnn.allow_tf32 = False  # or float32 convolutions would keep only 10 bits of their inputs
    return device


def hardware_name(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    threads = torch.get_num_threads()
    known = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}  # only in newer torch
    return (
        f"{known.get('cpu_name') or platform.processor() or platform.machine()}, {threads} thread{'s' * (threads > 1)}"
    )
