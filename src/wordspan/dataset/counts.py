"""A dataset's counts, which must fit the 64 bits that number its rows."""

from wordspan.core.errors import check_count

MAX_ROWS = 2**63 - 1


def checked_count(name: str, value: object, least: int = 1, most: int = MAX_ROWS) -> int:
    return check_count(name, value, least, most)
