"""Segment text line by line, with the flags of ``python -m jieba``."""

import argparse

import click

from wordspan.cli.display.failures import reporting_failures
from wordspan.cli.display.terminal import standard_output
from wordspan.compat import jieba
from wordspan.compat.jieba import posseg
from wordspan.io.decoding import TextFile, encoding_advice
from wordspan.io.faults import Faults
from wordspan.io.streams import open_source


def _parse_arguments() -> argparse.Namespace:
    # argparse, because flags with optional values must parse exactly as jieba's do.
    parser = argparse.ArgumentParser("python -m wordspan.compat.jieba", description=__doc__)
    add = parser.add_argument
    add("filename", nargs="?", default="-", help="default: standard input")
    add("-d", "--delimiter", nargs="?", default=" / ", const=" ", help="put between words")
    add("-p", "--pos", nargs="?", const="_", metavar="DELIMITER", help="add parts of speech")
    add("-D", "--dict", help="another main dictionary")
    add("-u", "--user-dict", help="more words")
    add("-a", "--cut-all", action="store_true", help="full mode; not with -p")
    add("-n", "--no-hmm", action="store_false", dest="hmm", help="use the dictionary alone")
    add("-q", "--quiet", action="store_true", help="accepted; loading prints nothing anyway")
    add("-V", "--version", action="version", version=f"Jieba {jieba.__version__}")
    return parser.parse_args()


def _main() -> None:
    arguments = _parse_arguments()
    has_no_flags = click.Command("jieba")  # none of those above sets an option of the library
    with reporting_failures(has_no_flags), open_source(arguments.filename) as source:
        output = standard_output()
        jieba.initialize(arguments.dict)
        if arguments.user_dict:
            jieba.load_userdict(arguments.user_dict)
        for line in TextFile(source, None, Faults(source.name), False).lines(encoding_advice):
            text = line.rstrip("\r\n")
            if arguments.pos:
                words = [arguments.pos.join(pair) for pair in posseg.lcut(text, arguments.hmm)]
            else:
                words = jieba.lcut(text, arguments.cut_all, arguments.hmm)
            output.write(arguments.delimiter.join(words).encode() + b"\n")


if __name__ == "__main__":
    _main()
