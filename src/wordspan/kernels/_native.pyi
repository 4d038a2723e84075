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
def line_spans(data: _Buffer, allocate: Callable[[int], _T]) -> list[_T]: ...
def count_byte(data: _Buffer, byte: int) -> int: ...
def split_records(
    data: _Buffer,
    delimiter: bytes,
    newline: bytes,
    quote: bytes,
    escape: bytes,
    is_spaced: bool,
    is_last: bool,
    wants_cells: bool,
    allocate: Callable[[int], _T],
) -> tuple[int, list[_T]]: ...

class Scratch: ...

def strings(data: _Buffer, starts: _Buffer, ends: _Buffer) -> list[str]: ...
def fill_lists(
    lists: list[list[_T]], objects: list[_T], positions: _Buffer, rows: _Buffer
) -> None: ...
def rough_sizes(rows: list[object], allocate: Callable[[int], _T]) -> _T: ...
def rank(
    data: _Buffer, starts: _Buffer, ends: _Buffer, counts: _Buffer, allocate: Callable[[int], _T]
) -> _T: ...
def cut_passages(
    data: _Buffer,
    offsets: _Buffer,
    size: int,
    overlap: int,
    spaces: bytes,
    paragraphs: tuple[_Buffer, _Buffer],
    sentences: tuple[_Buffer, _Buffer],
    left_out: _Buffer,
) -> tuple[_Buffer, _Buffer, _Buffer, _Buffer]: ...
def pack(texts: tuple[object, ...], allocate: Callable[[int], _T]) -> tuple[_T, bytes] | None: ...
def pack_ids(rows: list[Any], allocate: Callable[[int], _T]) -> tuple[_T, _T] | None: ...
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
    def tokens_unless(self, text: str, unless: Scanner | None) -> list[str] | None: ...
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

class Prefilter(Scanner):
    def __init__(self, table: bytes) -> None: ...

class PrefilteredScanner(PackingScanner):
    def __init__(
        self,
        prefilter: Prefilter,
        inner: PackingScanner,
        gives_gaps: bool,
        groups: int,
        anchored: Sequence[memoryview],
    ) -> None: ...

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
    def __init__(
        self,
        lists: Sequence[Sequence[str]],
        joining: bytes | None,
        folding: Sequence[memoryview] = ...,
    ) -> None: ...
    def overlapping(self) -> WordFinder: ...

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

class Numbers: ...

class Words:
    def __init__(self, words: Iterable[str] = ()) -> None: ...
    def __len__(self) -> int: ...
    def size(self) -> int: ...
    def strings(self, first: int) -> list[str]: ...
    def find(
        self, data: _Buffer, starts: _Buffer, ends: _Buffer, allocate: Callable[[int], _T]
    ) -> _T: ...
    def add(
        self, data: _Buffer, starts: _Buffer, ends: _Buffer, allocate: Callable[[int], _T]
    ) -> _T: ...
    def export(self) -> tuple[bytes, _Buffer, _Buffer]: ...

class BertScanner(Scanner):
    def __init__(self, pieces: Words, **settings: Any) -> None: ...

class WordSplitter(Scanner):
    def __init__(
        self, blocks: _Buffer, traits: _Buffer, family: int, most_digits: int, keeps_last_run: bool
    ) -> None: ...

def limit_word_caches(bits: int) -> int: ...
def numbered_lexicon(words: list[str]) -> Lexicon: ...

class SubwordScanner(Scanner):
    def ids_of_text(
        self,
        words: WordSplitter,
        unless: Scanner | None,
        otherwise: Callable[[str], list[int]],
        text: str,
    ) -> list[int]: ...
    def ids_of_texts(
        self, words: WordSplitter, data: _Buffer, offsets: _Buffer
    ) -> tuple[_Buffer, _Buffer]: ...
    def ids(self, words: list[str]) -> list[int]: ...
    def words(
        self, data: _Buffer, starts: _Buffer, ends: _Buffer, rows: _Buffer, located: bool
    ) -> tuple[_Buffer, _Buffer, _Buffer, _Buffer]: ...

class BpeScanner(SubwordScanner):
    def __init__(
        self,
        data: _Buffer,
        offsets: _Buffer,
        ids: _Buffer,
        merges: _Buffer | None,
        is_reached: bytes | None,
        byte_tokens: list[int],
        *,
        unknown: int,
        is_byte_level: bool,
        ignore_merges: bool,
        fuse_unknown: bool,
        may_cut: bool,
    ) -> None: ...
    def prepared(self) -> tuple[bytes, bytes]: ...

class UnigramScanner(SubwordScanner):
    def __init__(
        self, lexicon: Lexicon, ids: _Buffer, scores: _Buffer, byte_ids: list[int]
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
