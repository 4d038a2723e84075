"""The entry point."""

import os
import re
import sys

import click

import wordspan
from wordspan.cli.commands.compare import compare
from wordspan.cli.commands.count import count
from wordspan.cli.commands.keywords import keywords
from wordspan.cli.commands.score import score
from wordspan.cli.commands.shard import shard
from wordspan.cli.commands.stats import stats
from wordspan.cli.commands.tokenize import tokenize
from wordspan.cli.commands.train import train
from wordspan.cli.commands.verify import verify
from wordspan.cli.commands.vocab import vocab
from wordspan.cli.display.failures import WRONG_CALL, fail, reporting_failures
from wordspan.cli.options.guesses import advice_for
from wordspan.core.errors import check_choice, did_you_mean


class _Commands(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        check_choice("the command", args[0], self.commands)
        return super().resolve_command(ctx, args)


def _unicode_version() -> str:
    """``regex`` states it only in its description."""
    from importlib.metadata import PackageNotFoundError, metadata

    try:
        description = str(metadata("regex").json.get("description"))
    except PackageNotFoundError:
        description = ""
    stated = re.search(r"supports Unicode (\d+(?:\.\d+)*)", description)
    return stated[1] if stated else "unknown"


def _explain(error: click.ClickException, command: click.Command) -> str:
    message = error.format_message()
    if isinstance(error, click.NoSuchOption):
        return advice_for(error.option_name, command) or message
    if isinstance(error, click.BadParameter) and error.param is not None:
        choices = getattr(error.param.type, "choices", ())
        if typed := re.match(r"'(.*?)' is not", error.message):
            return message + did_you_mean(typed[1], choices)
    return message


def _print_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        details = f"backend {wordspan.backend()}, Unicode {_unicode_version()}"
        click.echo(f"wordspan {wordspan.__version__} ({details})")
        context.exit()


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_version,
    help="Show the version, the kernels in use and the Unicode version.",
)
def commands() -> None:
    """Exact, fast tokenizers for text files and tables.

    \b
    Examples:
      wordspan compare "Don't pay 3.50 for 北京烤鸭!"
      wordspan stats reviews.csv -t jieba --report report.html
      wordspan tokenize reviews.csv -t jieba -o tokens.parquet
      wordspan count --help
    """


for _command in (tokenize, shard, count, vocab, stats, compare, verify, score, train, keywords):
    commands.add_command(_command)


def main() -> None:
    # No command does linear algebra, and starting those threads delays NumPy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    named = (commands.commands[word] for word in sys.argv[1:] if word in commands.commands)
    with reporting_failures(command := next(named, commands)):
        try:
            with commands.make_context("wordspan", sys.argv[1:]) as context:
                commands.invoke(context)
        except click.exceptions.Exit as done:
            sys.exit(done.exit_code)
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            sys.exit(WRONG_CALL)
        except click.ClickException as error:
            fail(_explain(error, command), WRONG_CALL)
