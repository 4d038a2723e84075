"""The progress bar of training."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def work_progress(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """A bar that is told how much is done of what total, if standard error is a terminal."""
    if not (sys.stderr and sys.stderr.isatty()):  # pythonw.exe has no streams
        yield None
        return
    from tqdm import tqdm

    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    with tqdm(desc=label, total=1, bar_format=layout, leave=False) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance
