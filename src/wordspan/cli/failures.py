"""One line on standard error for whatever goes wrong, and the exit status."""

import os
import re
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from wordspan.cli.terminal import say
from wordspan.core.errors import ColumnError, MissingFileError, OptionError, WordspanError

BAD_DATA, WRONG_CALL, INTERRUPTED = 1, 2, 130

# The library's messages name its keyword arguments; here the same options are flags.
_KEYWORD = re.compile(
    r"\b(encoding|errors|format|timeout|(?:keep_)?(?:delim_)?pattern)=(?:['\"]([^'\"]+)['\"])?"
)


def _report(message: object) -> None:
    say(_KEYWORD.sub(lambda m: f"--{m[1].replace('_', '-')} {m[2] or ''}".rstrip(), str(message)))


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    _report(f"note: {message}")


def fail(message: object, status: int) -> NoReturn:
    _report(f"error: {message}")
    sys.exit(status)


@contextmanager
def reporting_failures() -> Iterator[None]:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # removes partial files
    warnings.showwarning = _show_warning
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has all that it wants. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except (OptionError, ColumnError, MissingFileError) as error:
        fail(error, WRONG_CALL)
    except (WordspanError, OSError) as error:
        fail(error, BAD_DATA)
