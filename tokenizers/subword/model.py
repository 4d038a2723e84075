"""What the models share that cut a word into pieces: BPE, Unigram and BERT's WordPiece."""

from __future__ import annotations

from collections.abc import Sequence

from wordspan.columns.strings import Found, Ints, RowScan, Strings, Texts, as_ints
from wordspan.core.forking import cached_property
from wordspan.core.table_cache import Section
from wordspan.kernels import native

GIVE_UP = -1  # in the place of an id, where only the reference can tell
MAX_TOKENS = 2**21 - 1  # as in kernels/words/subwords.h


class Model:
    name = ""
    fallback_for = ""  # in which rows its kernel gives up

    def reference(self, word: str) -> RowScan:
        """The reference: the pieces' starts and ends in characters, and their ids."""
        raise NotImplementedError

    @cached_property
    def kernel(self) -> native.SubwordScanner:
        raise NotImplementedError

    def tables(self) -> Sequence[Section]:
        """What the table cache should keep of the kernel; nothing if that is quick to build."""
        return ()

    def row(self, word: str) -> RowScan:
        found = self.kernel.row(word)
        return self.reference(word) if GIVE_UP in found[2] else found

    def ids(self, words: list[str]) -> list[int]:
        if GIVE_UP in (found := self.kernel.ids(words)):
            return [number for word in words for number in self.row(word)[2]]
        return found

    def column(self, words: Strings, rows: Ints, located: bool) -> Found:
        """The pieces of each list of words. Unless ``located``, they have no spans."""
        return Found(
            *map(as_ints, self.kernel.words(words.data, words.starts, words.ends, rows, located))
        )

    def ids_of_texts(self, texts: Texts, words: native.WordSplitter) -> Found:
        """As ``column``, for texts that are still to be cut into words."""
        rows, ids = map(as_ints, self.kernel.ids_of_texts(words, texts.data, texts.offsets))
        return Found(rows, ids[:0], ids[:0], ids)


def byte_token(byte: int) -> str:
    return f"<0x{byte:02X}>"
