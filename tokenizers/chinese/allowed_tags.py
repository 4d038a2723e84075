"""``allow_pos``: which tags it names, and a cutter that gives only the tokens that have them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from wordspan.columns.strings import Bytes, ColumnScan, Found, Ints, Mask, as_ints
from wordspan.core.backend import has_kernels
from wordspan.core.errors import InputTypeError, did_you_mean, option, refuse_mapping_of_texts, show
from wordspan.core.forking import cached_property
from wordspan.core.imports import np
from wordspan.tokenizers.chinese import dictionary_tables
from wordspan.tokenizers.chinese.interface import Cutter, Token
from wordspan.tokenizers.lexicon.entries import MainDictionary, UserWords
from wordspan.tokenizers.lexicon.tagset import TAGS


def checked_tags(tags: object) -> tuple[str, ...]:
    """In one order however they came."""
    refuse_mapping_of_texts("allow_pos", tags)
    if isinstance(tags, Iterable) and not isinstance(tags, str | bytes):
        tags = list(tags)
        if all(isinstance(tag, str) for tag in tags):
            return tuple(sorted(set(map(str, tags))))
    raise InputTypeError(
        option("allow_pos") + f" is {show(tags)}; pass a list of tags, such as ['n*', 'v']."
    )


class AllowedTags:
    """The set that ``allow_pos`` stands for: ``"n*"`` is every tag that starts with ``n``."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = frozenset(names)
        self._prefixes = tuple(name[:-1] for name in self._names if name.endswith("*"))

    def __contains__(self, tag: str) -> bool:
        return tag in self._names or tag.startswith(self._prefixes)

    def among(self, tags: Sequence[str]) -> Mask:
        return np.array([tag in self for tag in tags], np.bool_)


def unknown_tags_message(
    names: Iterable[str], main: MainDictionary | None, user: UserWords | None
) -> str | None:
    """What to say if one of the names can match no token."""
    known = {*TAGS, ""}  # the tag of what AddToken and PadEnd add

    def unknown() -> list[str]:
        return [name for name in names if not any(map(AllowedTags([name]).__contains__, known))]

    if user and unknown():
        known.update(tag for _, _, tag in user.entries if tag)
    if main and unknown():
        if has_kernels():
            known.update(dictionary_tables.compiled_dictionary(main).tags)
        else:
            known.update(tag for _, _, tag in main.parse()[0] if tag)
    if not (missing := unknown()):
        return None
    return (
        option("allow_pos") + f" has {', '.join(map(show, missing))}, which no word is tagged as, "
        "by jieba or by your dictionary. Use tags such as 'n', 'v' and 'a', or 'n*' for all that "
        f"start with n.{did_you_mean(missing[0].lower(), sorted(known))}"
    )


class FilteringCutter:
    """``tags`` are those that the labels of ``tagger`` index."""

    def __init__(self, tagger: Cutter, allowed: AllowedTags, tags: Sequence[str]) -> None:
        self._tagger, self._allowed, self._tags = tagger, allowed, tags

    @cached_property
    def _is_allowed(self) -> Mask:
        return self._allowed.among(self._tags)

    def tokens(self, text: str) -> list[str]:
        return [token[0] for token in self.locate(text)]

    def locate(self, text: str) -> list[Token]:
        return [token for token in self._tagger.locate(text) if token[3] in self._allowed]

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        found = Found(*map(as_ints, self._tagger.column(data, offsets)))
        return found.keep(self._is_allowed.take(found.labels))
