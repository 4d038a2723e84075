"""The largest numbers that a dataset's options may be."""

from wordspan.core.errors import OptionError, check_count, option

MAX_COUNT = 2**63 - 1  # rows are numbered in 64 bits
MAX_LENGTH = 2**31 - 1  # and the items of a list in 32
MAX_WORKERS = 1024  # all of them start at once


def checked_count(name: str, value: object, least: int = 1, most: int = MAX_COUNT) -> int:
    """``name`` is an option's, or a description such as "a boundary"."""
    count = check_count(name, value, least)
    if count > most:
        subject = option(name) if name.isidentifier() else name
        shown = f"{count:,}" if count < 10**40 else "a number of over 40 digits"
        raise OptionError(subject + f" is {shown}; it must be at most {most:,}.")
    return count
