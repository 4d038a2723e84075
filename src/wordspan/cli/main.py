"""The entry point: commands, and one line on standard error for whatever goes wrong."""

import os
import re
import signal
import sys
import warnings
from typing import Any, NoReturn

import click

import wordspan
from wordspan.cli.terminal import say
from wordspan.cli.tokenize import tokenize
from wordspan.core.errors import ColumnError, MissingFileError, OptionError, WordspanError

BAD_DATA, WRONG_CALL, INTERRUPTED = 1, 2, 130

# The library's messages name its keyword arguments; here the same options are flags.
_KEYWORD = re.compile(
    r"\b(encoding|errors|format|timeout|(?:keep_)?(?:delim_)?pattern)=(?:['\"]([^'\"]+)['\"])?"
)


def _print_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        click.echo(f"wordspan {wordspan.__version__} (backend {wordspan.backend()})")
        context.exit()


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_version,
    help="Show the version and the kernels in use.",
)
def commands() -> None:
    """Exact, fast tokenizers for text files and tables."""


commands.add_command(tokenize)


def _report(message: object) -> None:
    say(_KEYWORD.sub(lambda m: f"--{m[1].replace('_', '-')} {m[2] or ''}".rstrip(), str(message)))


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    _report(f"note: {message}")


def _fail(message: object, status: int) -> NoReturn:
    _report(f"error: {message}")
    sys.exit(status)


def main() -> None:
    # No command does linear algebra, and starting those threads delays NumPy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # removes partial files
    warnings.showwarning = _show_warning
    try:
        with commands.make_context("wordspan", sys.argv[1:]) as context:
            commands.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as done:
        sys.exit(done.exit_code)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(WRONG_CALL)
    except click.ClickException as error:
        _fail(error.format_message(), WRONG_CALL)
    except BrokenPipeError:
        # The reader has all that it wants. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except (OptionError, ColumnError, MissingFileError) as error:
        _fail(error, WRONG_CALL)
    except (WordspanError, OSError) as error:
        _fail(error, BAD_DATA)
