"""Copies a sink's elements to a PyTorch device, while the step before them still runs."""

from collections.abc import Callable, Iterable
from typing import Any

import torch

from wordspan.core.errors import OptionError, option, show
from wordspan.dataset.elements import Element
from wordspan.integrations.pytorch import as_tensors


class DeviceMover:
    """It is made on the thread that trains, and called on the one that reads ahead."""

    def __init__(self, device: Any) -> None:
        try:
            # A bare "cuda" means this thread's current GPU, which another thread would not know.
            self._device = torch.empty(0, device=device).device
        except (RuntimeError, AssertionError, TypeError, ImportError) as error:
            reason = str(error).partition("\n")[0].rstrip(".")
            raise OptionError(
                option("device") + f" is {show(device)}, which PyTorch cannot use ({reason}). "
                "Pass one that this machine has, such as 'cpu'."
            ) from error
        self._stream = torch.cuda.Stream(self._device) if self._device.type == "cuda" else None

    def __call__(self, element: Element) -> Callable[[], Iterable[Any]]:
        values = list(as_tensors(element).values())
        if self._stream is None:
            moved = [v.to(self._device) if torch.is_tensor(v) else v for v in values]
            return moved.copy
        with torch.cuda.device(self._device), torch.cuda.stream(self._stream):
            moved = [
                v.pin_memory().to(self._device, non_blocking=True) if torch.is_tensor(v) else v
                for v in values
            ]
            copied = self._stream.record_event()

        def arrived() -> list[Any]:
            stream = torch.cuda.current_stream(self._device)
            stream.wait_event(copied)
            for tensor in filter(torch.is_tensor, moved):
                tensor.record_stream(stream)  # or its memory could be reused during the step
            return moved

        return arrived
