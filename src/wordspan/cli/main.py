"""The entry point."""

import os
import sys

import click

import wordspan
from wordspan.cli.failures import WRONG_CALL, fail, reporting_failures
from wordspan.cli.tokenize import tokenize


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


def main() -> None:
    # No command does linear algebra, and starting those threads delays NumPy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with reporting_failures():
        try:
            with commands.make_context("wordspan", sys.argv[1:]) as context:
                commands.invoke(context)
        except click.exceptions.Exit as done:
            sys.exit(done.exit_code)
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            sys.exit(WRONG_CALL)
        except click.ClickException as error:
            fail(error.format_message(), WRONG_CALL)
