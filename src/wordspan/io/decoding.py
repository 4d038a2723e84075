"""Turns the bytes of a file into UTF-8, in blocks of whole lines. Imports no NumPy or pyarrow.

The encoding and the line end are settled from the file's head. Bad bytes stay invalid in the
blocks, so that they matter only to a reader that needs them, and that knows their row.
"""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from wordspan.core.errors import DataError, keyword
from wordspan.core.limits import MAX_LINE_BYTES
from wordspan.io import streams
from wordspan.io.faults import BAD_BYTES_ADVICE, REPLACED, Faults
from wordspan.io.options import check_encoding
from wordspan.io.paths import StrPath, path_text

HEAD_BYTES = 2**20

# Valid text holds no surrogates, so they can mark bad bytes until the row is known.
SURROGATE = re.compile("[\ud800-\udfff]")
_MARK_BAD_BYTES = "wordspan.mark"
codecs.register_error(_MARK_BAD_BYTES, lambda error: ("\udcff", getattr(error, "end", 0)))

_ENCODINGS = """utf-8 utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be gb18030 big5hkscs cp932
    euc_jp cp949 cp874 cp1252 cp1251"""
_LEAST_CONFIDENCE = 0.15  # below it, UTF-8 with one stray byte is often taken for another encoding
_LINE = re.compile(r"[^\n]*\n|[^\n]+")

_NOT_TEXT = {
    rb"PAR1\x15": ("a Parquet file", "parquet"),
    rb"ARROW1\x00\x00": ("an Arrow file", "arrow"),
    rb"PK\x03\x04|PK\x05\x06": ("a zip archive or a workbook", None),
    rb"(?s).{257}ustar[\0 ]": ("a tar archive", None),
    rb"\xd0\xcf\x11\xe0\xa1\xb1": ("an old Office file", None),
    rb"%PDF-\d": ("a PDF", None),
}

# Says how to mend a file that is not valid in its encoding, given the one that it may be in.
Advice = Callable[[str | None], str]


def _detected(head: bytes) -> tuple[str | None, float]:
    import chardet

    found = chardet.detect(
        head, max_bytes=len(head), include_encodings=_ENCODINGS.split(), no_match_encoding="utf-8"
    )
    return found["encoding"] and codecs.lookup(found["encoding"]).name, found["confidence"]


def encoding_advice(likely: str | None) -> str:
    if likely:
        return "If the file is in another encoding, try " + keyword("encoding", likely)
    return "Mend the line, or name the file's encoding with " + keyword("encoding")


def input_advice(likely: str | None) -> str:
    return encoding_advice(likely) + "; " + BAD_BYTES_ADVICE


class TextFile:
    """One pass over a text file.

    Attributes:
        head: The next megabyte or so, as UTF-8.
        offset: How many bytes of UTF-8 come before the head.
        is_whole: Whether the head is all that is left.
        newline: LF or, in a file that has none, CR.
    """

    def __init__(
        self,
        source: streams.ByteSource,
        encoding: str | None,
        faults: Faults,
        is_input: bool = True,
    ) -> None:
        self.faults, self._source = faults, source
        raw = source.read(HEAD_BYTES)
        for signature, (kind, format) in _NOT_TEXT.items():
            if re.match(signature, raw):
                fix = (
                    "pass " + keyword("format", format)
                    if format and is_input
                    else "unpack it, or save its text as a file of its own"
                )
                raise DataError(f"{source.name} is not text but {kind}; " + fix + ".")
        self.encoding = _encoding_of(raw, encoding)
        self._rest: Iterator[bytes] = chain(
            [raw], iter(lambda: source.read(streams.BATCH_BYTES), b"")
        )
        if self.encoding != "utf-8":
            self._rest = _transcoded(self._rest, self.encoding)
        self.head, self.offset, self.is_whole = b"", 0, False
        self.advance(0)
        if self.head.startswith(codecs.BOM_UTF8):
            self.advance(len(codecs.BOM_UTF8))
        self.newline = self.newline_of(self.head[:HEAD_BYTES])

    def newline_of(self, sample: bytes) -> bytes:
        has_return = b"\r" in (sample if self.is_whole else sample[:-1])  # an LF may come next
        return b"\r" if has_return and b"\n" not in sample else b"\n"

    def advance(self, size: int, lines: int = 0) -> None:
        """Pass over the start of the head."""
        parts, self.offset = [self.head[size:]], self.offset + size
        self.faults.line += lines
        missing = (1 if self._source.typed else HEAD_BYTES + 1) - len(parts[0])
        while missing > 0 and not self.is_whole:
            parts.append(next(self._rest, b""))
            missing, self.is_whole = missing - len(parts[-1]), not parts[-1]
        self.head = b"".join(parts)

    def skip_lines(self, count: int) -> None:
        while count and self.head:
            *lines, rest = self.head.split(self.newline, min(count, len(self.head)))
            count -= len(lines)
            self.advance(len(self.head) - len(rest) * (not count), len(lines))

    def end_last_line(self) -> None:
        """So that the last line of a small file comes in one block with the others."""
        if self.is_whole and self.head and not self.head.endswith(self.newline):
            self.head += self.newline

    def chunks(self) -> Iterator[bytes]:
        """All the rest, cut anywhere."""
        head, self.head, step = self.head, b"", streams.BATCH_BYTES
        return chain((head[at : at + step] for at in range(0, len(head), step)), self._rest)

    def blocks(self, ends_last: bool = True) -> Iterator[bytes]:
        """Whole lines, which end in LF."""
        if ends_last:
            self.end_last_line()
        chunks = self.chunks() if self.newline == b"\n" else self._with_line_feeds()
        return whole_records(chunks, self._source.name, ends_last=ends_last)

    def _with_line_feeds(self) -> Iterator[bytes]:
        line = self.faults.line
        for chunk in self.chunks():
            line += chunk.count(b"\r", 0, chunk.find(b"\n") % (len(chunk) + 1))
            if b"\n" in chunk:
                raise self.faults.error(
                    line, "it ends in LF, but the lines before it end in CR. Give all one line end."
                )
            yield chunk.replace(b"\r", b"\n")

    def lines(self, advice: Advice = input_advice) -> Iterator[str]:
        """Each line with its end. Under ``errors="skip"``, surrogates stand for bad bytes."""
        return chain.from_iterable(map(split_lines, self.decoded_blocks(advice)))

    def decoded_blocks(self, advice: Advice = input_advice) -> Iterator[str]:
        """As ``lines``, many at a time."""
        for block in self.blocks(ends_last=False):
            yield decode(block, self.encoding, self.faults, advice)
            self.faults.line += block.count(b"\n")

    def texts(self, advice: Advice = input_advice) -> Iterator[str]:
        """As ``lines``, but cut anywhere, and with the line ends as they are."""
        held = b""
        for chunk in self.chunks():
            chunk = held + chunk
            unfinished = re.search(rb"[\xc0-\xff][\x80-\xbf]{0,2}\Z", chunk[-3:])
            held = unfinished[0] if unfinished else b""
            yield decode(chunk.removesuffix(held), self.encoding, self.faults, advice)
            self.faults.line += chunk.count(b"\n")
        yield decode(held, self.encoding, self.faults, advice)


def _encoding_of(head: bytes, stated: str | None) -> str:
    if head.startswith(codecs.BOM_UTF8):  # it is proof; the option may be meant for other files
        return "utf-8"
    if stated:
        name = codecs.lookup(stated).name.removesuffix("-sig")
        if name in ("utf-16", "utf-32") and not head.lstrip(b"\0").startswith(
            (b"\xff\xfe", b"\xfe\xff")
        ):
            return name + ("-be" if head.startswith(b"\0") else "-le")
        return name
    if head.isascii() and b"\0" not in head:  # the same answer, sooner: folders hold many files
        return "utf-8"
    likely, confidence = _detected(head)
    return likely if likely and confidence >= _LEAST_CONFIDENCE else "utf-8"


def _transcoded(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    texts = codecs.iterdecode(chunks, encoding, _MARK_BAD_BYTES)
    return (text.encode(errors="surrogateescape") for text in texts)


def whole_records(
    chunks: Iterable[bytes],
    name: str,
    newline: bytes = b"\n",
    whole_part: Callable[[bytes], int] = len,
    limit: int = MAX_LINE_BYTES,
    too_long: str = "a line of more than 1 GiB; split it.",
    ends_last: bool = True,
) -> Iterator[bytes]:
    """The chunks cut again, into blocks of lines. ``ends_last`` gives the last an end too.

    ``whole_part`` tells how many bytes of some lines are whole records, where one may span lines.
    """
    pending: list[bytes] = []
    size = tried = 0
    for chunk in chunks:
        pending.append(chunk)
        size += len(chunk)
        # A long record is tried again only when the text has doubled, which keeps this linear.
        if newline in chunk and (size >= 2 * tried or size > limit):
            cut = chunk.rfind(newline) + 1
            lines = b"".join([*pending[:-1], memoryview(chunk)[:cut]])
            if end := whole_part(lines):
                yield lines[:end]
            pending, size = [lines[end:], chunk[cut:]], size - end
            tried = 0 if end else size
        if size > limit:
            raise DataError(f"{name} has " + too_long)
    if size:
        data = b"".join(pending)
        data += b"" if data.endswith(newline) or not ends_last else newline
        whole_part(data)  # for its checks
        yield data


def split_lines(text: str) -> list[str]:
    """Like ``str.splitlines(keepends=True)``, which also splits at CR, U+2028 and seven others."""
    return _LINE.findall(text)


def read_text(path: StrPath, encoding: str | None = None) -> str:
    """The text of a small file, without a BOM."""
    check_encoding(encoding)
    with streams.open_source(path_text(path)) as source:
        return "".join(
            TextFile(source, encoding, Faults(source.name), False).lines(encoding_advice)
        )


def decode(block: bytes, encoding: str, faults: Faults, advice: Advice = input_advice) -> str:
    """A block that starts at ``faults.line``. Under ``"skip"``, surrogates stand for bad bytes."""
    try:
        return block.decode()
    except UnicodeDecodeError as error:
        if faults.errors == "strict":
            line = faults.line + block.count(b"\n", 0, error.start)
            raise faults.error(line, bad_bytes(error, encoding, advice)) from None
    marked = block.decode(errors="surrogateescape")
    if faults.errors == "skip":
        return marked
    lines = enumerate(split_lines(marked), faults.line)
    faults.note(REPLACED, [number for number, line in lines if SURROGATE.search(line)])
    return block.decode(errors="replace")


def bad_bytes(error: UnicodeDecodeError, encoding: str, advice: Advice = input_advice) -> str:
    """What is wrong, and how to mend it."""
    data, at = error.object, error.start
    context = data[max(0, at - 60) : at].decode(errors="ignore")[-20:].rpartition("\n")[2]
    where = f"after {context!r}" if context else "at the start of the line"
    if encoding != "utf-8":
        return f"the bytes {where} are not valid {encoding}. " + advice(None) + "."
    likely, _ = _detected(data[data.rfind(b"\n", 0, at) + 1 :][:HEAD_BYTES])
    fix = advice(None if likely == "utf-8" else likely)
    return f"byte 0x{data[at]:02x} {where} is not valid UTF-8. " + fix + "."
