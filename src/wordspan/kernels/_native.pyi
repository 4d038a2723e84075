from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

_Buffer: TypeAlias = Any  # bytes, or int32 for offsets and positions
_T = TypeVar("_T")

def available() -> list[str]: ...
def select(name: str) -> None: ...
def is_utf8(data: _Buffer, offsets: _Buffer) -> bool: ...
def gather(
    data: _Buffer, starts: _Buffer, ends: _Buffer, allocate: Callable[[int], _T]
) -> tuple[_T, _T]: ...
def views(data: _Buffer, starts: _Buffer, ends: _Buffer, allocate: Callable[[int], _T]) -> _T: ...
def join(
    data: _Buffer,
    starts: _Buffer,
    ends: _Buffer,
    rows: _Buffer,
    separator: bytes,
    newline: bool,
    allocate: Callable[[int], _T],
) -> tuple[_T, _T]: ...
def quote_json(
    data: _Buffer, offsets: _Buffer, rows: _Buffer, as_arrays: bool, allocate: Callable[[int], _T]
) -> tuple[_T, _T]: ...
def quote_csv(
    data: _Buffer,
    offsets: _Buffer,
    special: _Buffer,
    forced: _Buffer,
    allocate: Callable[[int], _T],
) -> tuple[_T, _T]: ...
def split_lines(data: _Buffer, allocate: Callable[[int], _T]) -> tuple[_T, _T]: ...
def plain_records(
    data: _Buffer,
    delimiter: int,
    quote: int | None,
    fillers: bytes,
    one_column: bool,
    allocate: Callable[[int], _T],
) -> tuple[int, int, _T, bool]: ...
def strings(data: _Buffer, starts: _Buffer, ends: _Buffer) -> list[str]: ...
def pack(values: list[object], allocate: Callable[[int], _T]) -> tuple[_T, bytes]: ...
def locate(*map_spans_and_allocate: _Buffer) -> tuple[_Buffer, _Buffer]: ...
def copy_segments(*map_parts_and_allocate: _Buffer) -> tuple[_Buffer, _Buffer, _Buffer]: ...
def ranges(firsts: _Buffer, rows: _Buffer, allocate: Callable[[int], _T]) -> _T: ...
def cover(
    rows: _Buffer, starts: _Buffer, ends: _Buffer, allocate: Callable[[int], _T]
) -> tuple[_T, _T]: ...
def positions(
    data: _Buffer,
    offsets: _Buffer,
    rows: _Buffer,
    starts: _Buffer,
    ends: _Buffer,
    in_characters: bool,
    allocate: Callable[[int], _T],
) -> tuple[_T, _T]: ...

class Scanner:
    def tokens(self, text: str) -> list[str]: ...
    def row(self, text: str) -> tuple[list[int], list[int], list[int]]: ...
    def column(
        self, data: _Buffer, offsets: _Buffer
    ) -> tuple[_Buffer, _Buffer, _Buffer, _Buffer]: ...

class CharacterScanner(Scanner): ...

class PackingScanner(Scanner):
    def pack(
        self, data: _Buffer, offsets: _Buffer, allocate: Callable[[int], _T]
    ) -> tuple[_T, _T, _T]: ...

class RunScanner(PackingScanner):
    def __init__(self, table: bytes) -> None: ...
    def covers(
        self, data: _Buffer, starts: _Buffer, ends: _Buffer, allocate: Callable[[int], _T]
    ) -> _T: ...
    def uncovered(self, tokens: list[str]) -> list[str]: ...

class TableScanner(PackingScanner):
    def __init__(self, *tables: memoryview) -> None: ...

class ClassScanner(PackingScanner):
    def __init__(self, ascii: _Buffer, blocks: _Buffer, numbers: _Buffer, least: int) -> None: ...

class SearchScanner(PackingScanner):
    def __init__(self, *tables: memoryview) -> None: ...

class Sieve(Scanner):
    def __init__(self, table: bytes) -> None: ...

class SievedScanner(PackingScanner):
    def __init__(self, sieve: Sieve, inner: PackingScanner, gives_gaps: bool) -> None: ...

class Lexicon:
    buffer: memoryview
    total: int
    def __init__(self, buffer: _Buffer = None, total: int = 0) -> None: ...
    def reserve(self, words: int, characters: int) -> None: ...
    def add(self, word: str, frequency: int, tag: int = 0) -> int: ...
    def delete(self, word: str) -> None: ...
    def get(self, word: str, default: _T) -> int | _T: ...
    def tag(self, word: str) -> int: ...

class Segmenter(Scanner):
    def __init__(
        self, lexicon: Lexicon, mode: str, model: _Buffer | None, keep_runs: bool, keep_empty: bool
    ) -> None: ...

class WordFinder(Scanner):
    def __init__(self, words: Iterable[str], joining: bytes | None) -> None: ...

class LinearScanner(Scanner):
    def __init__(self, tables: Sequence[memoryview], user_words: Sequence[str]) -> None: ...
    def keeping(self, edges: _Buffer) -> LinearScanner: ...

def gram_table(keys: _Buffer, weights: _Buffer) -> tuple[bytearray, bytearray]: ...
def learn(
    learnt: _Buffer,
    features: _Buffer,
    labels: _Buffer,
    hidden: _Buffer,
    sentences: _Buffer,
    rates: _Buffer,
    margin: float,
) -> None: ...

class Words:
    def __init__(self, words: Iterable[str] = ()) -> None: ...
    def find(
        self, data: _Buffer, starts: _Buffer, ends: _Buffer, allocate: Callable[[int], _T]
    ) -> _T: ...
    def add(
        self, data: _Buffer, starts: _Buffer, ends: _Buffer, allocate: Callable[[int], _T]
    ) -> _T: ...
    def export(self) -> tuple[bytes, _Buffer, _Buffer]: ...

class BertScanner(Scanner):
    def __init__(self, pieces: Words, **settings: Any) -> None: ...

class SubwordScanner(Scanner):
    def ids(self, words: list[str]) -> list[int]: ...
    def words(
        self, data: _Buffer, starts: _Buffer, ends: _Buffer, rows: _Buffer, located: bool
    ) -> tuple[_Buffer, _Buffer, _Buffer, _Buffer]: ...

class BpeScanner(SubwordScanner):
    def __init__(
        self,
        tokens: list[bytes],
        ids: _Buffer,
        merges: _Buffer | None,
        byte_tokens: list[int],
        *,
        unknown: int,
        is_byte_level: bool,
        ignore_merges: bool,
        fuse_unknown: bool,
        may_cut: bool,
    ) -> None: ...

class UnigramScanner(SubwordScanner):
    def __init__(
        self, pieces: list[str], ids: _Buffer, scores: _Buffer, byte_ids: list[int]
    ) -> None: ...

class WordpieceScanner(SubwordScanner):
    def __init__(self, words: BertScanner, ids: _Buffer) -> None: ...

class AddedScanner(Scanner):
    def __init__(
        self,
        texts: list[str],
        rules: list[tuple[int, bool, bool, bool]],
        word_bits: bytes,
        space_bits: bytes,
    ) -> None: ...

def json_split(
    data: _Buffer, starts: _Buffer, ends: _Buffer, allocate: Callable[[int], _T]
) -> list[_T] | None: ...
def json_texts(
    data: _Buffer, starts: _Buffer, ends: _Buffer, unquote: bool, allocate: Callable[[int], _T]
) -> tuple[_T, _T]: ...
