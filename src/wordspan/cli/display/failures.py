"""One line on standard error for whatever goes wrong, and the exit status."""

import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import click

from wordspan.cli.display.terminal import prepare_streams, say
from wordspan.cli.display.wording import with_flags
from wordspan.core.errors import ColumnError, MissingFileError, OptionError, WordspanError

BAD_DATA, WRONG_CALL, INTERRUPTED = 1, 2, 130


def fail(message: str, status: int) -> NoReturn:
    say(f"error: {message}")
    sys.exit(status)


@contextmanager
def reporting_failures(command: click.Command) -> Iterator[None]:
    """Messages name the flags of ``command`` in place of the library's options."""

    def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
        say(f"note: {message if isinstance(message, str) else with_flags(message, command)}")

    prepare_streams()
    # An orderly exit removes partial files. SIGBREAK is Windows' Ctrl-Break.
    for ending in (signal.SIGTERM, getattr(signal, "SIGBREAK", signal.SIGTERM)):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    warnings.showwarning = show_warning
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has all that it wants. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second one must not print a traceback
        sys.exit(INTERRUPTED)
    except (OptionError, ColumnError, MissingFileError) as error:
        fail(with_flags(error, command), WRONG_CALL)
    except (WordspanError, OSError) as error:
        fail(with_flags(error, command), BAD_DATA)
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        fail(f"unexpected {error!r}. Set PYTHONDEVMODE=1 to see where it arose.", BAD_DATA)
