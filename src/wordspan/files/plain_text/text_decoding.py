"""Turns the bytes of a file into text. Imports neither NumPy nor pyarrow."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from wordspan.core.errors import DataError, keyword, warn
from wordspan.core.support.limits import MAX_LINE_BYTES
from wordspan.files.notices import BAD_BYTES_ADVICE, Faults
from wordspan.files.options import check_encoding
from wordspan.files.plain_text import encoding_detection
from wordspan.files.storage import streams
from wordspan.files.storage.paths import StrPath, path_text

# Valid text holds no surrogates, so they can mark bad bytes until the row is known.
SURROGATE = re.compile("[\ud800-\udfff]")
_MARK_BAD_BYTES = "wordspan.mark"
codecs.register_error(_MARK_BAD_BYTES, lambda error: ("\udcff", getattr(error, "end", 0)))

_LONE_RETURN = re.compile(rb"\r(?!\n)")

_BINARY_FORMATS = {
    rb"PAR1\x15": "a Parquet file; pass " + keyword("format", "parquet"),
    rb"ARROW1\x00\x00": "an Arrow file; pass " + keyword("format", "arrow"),
    rb"PK\x03\x04": "a zip archive or a workbook; unpack it, or pass " + keyword("format", "xlsx"),
    rb"\xd0\xcf\x11\xe0\xa1\xb1": "an old Office file; save it as .xlsx, .csv or .txt",
}


def read_text(path: StrPath, encoding: str | None = None) -> str:
    """The text of a small file, without a BOM and with its line ends as they are."""
    check_encoding(encoding)
    with streams.open_source(path_text(path)) as source:
        decoder = Decoder(source, encoding, Faults(source.name, "strict"), offer_errors=False)
        return "".join(decoder.texts())


def read_lines(path: StrPath, encoding: str | None = None) -> list[str]:
    """The lines of a small file, without their ends. Only CR, LF and CRLF end a line."""
    return [line.rstrip("\r\n") for line in split_lines(read_text(path, encoding))]


def split_lines(text: str) -> list[str]:
    """Like ``str.splitlines(keepends=True)``, which also splits at U+2028 and seven others."""
    return io.StringIO(text, newline="").readlines()


def count_line_ends(text: str) -> int:
    count = text.count("\n")
    return count + text.count("\r") - text.count("\r\n") if "\r" in text else count


class StrayReturns:
    """Gives one notice if a lone CR ends a line of a file whose other lines end in LF or CRLF."""

    def __init__(self, name: str, advice: str) -> None:
        self.may_notify = True
        self._name = name
        self._advice = advice
        self._first: int | None = None
        self._has_line_feed = False

    def watch(self, block: bytes, first_line: int) -> None:
        if self._first is None and b"\r" in block and (found := _LONE_RETURN.search(block)):
            self.saw_return(first_line + block.count(b"\n", 0, found.start()))
        if b"\n" in block:
            self.saw_line_feed()

    def saw_return(self, line: int) -> None:
        self._first = self._first or line
        self._notify()

    def saw_line_feed(self) -> None:
        self._has_line_feed = True
        self._notify()

    def _notify(self) -> None:
        if self._first and self._has_line_feed and self.may_notify:
            self.may_notify = False
            warn(
                f"{self._name}: line {self._first} ends in a lone CR, though other lines end in "
                "LF; each such CR is read as a line end. " + self._advice
            )


class Decoder:
    """One pass over a text file in any encoding."""

    def __init__(
        self,
        source: streams.Source,
        encoding: str | None,
        faults: Faults,
        offer_errors: bool = True,
    ) -> None:
        self.faults = faults
        self._source = source
        self._encoding = codecs.lookup(encoding).name if encoding else None
        self._likely: str | None = None
        self._offer_errors = offer_errors

    def blocks(self) -> Iterator[bytes]:
        """Whole lines as UTF-8, not yet checked: bad input is still invalid here."""
        pending: list[bytes | memoryview] = []
        size = 0
        for chunk in self._chunks():
            cut = chunk.rfind(b"\n") + 1
            cut = chunk.rfind(b"\r", cut) + 1 or cut
            size += cut or len(chunk)
            if size > MAX_LINE_BYTES:
                raise DataError(f"{self._source.name} has a line of more than 1 GiB; split it.")
            if cut:
                yield b"".join([*pending, memoryview(chunk)[:cut]])
                pending, size = [], len(chunk) - cut
            pending.append(chunk[cut:])
        if size:
            yield b"".join(pending)

    def texts(self, whole_lines: bool = True) -> Iterator[str]:
        """The text in blocks. Under ``errors="skip"``, surrogates stand for bad bytes."""
        line = 1
        for block in self.blocks() if whole_lines else self._chunks():
            text = self.decode(block, line)
            line += count_line_ends(text)
            yield text

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(map(split_lines, self.texts()))

    def decode(self, block: bytes, first_line: int) -> str:
        try:
            return block.decode()
        except UnicodeDecodeError as error:
            if self.faults.errors == "strict":
                raise self._bad_byte(block, error.start, first_line) from None
        marked = block.decode(errors="surrogateescape")
        if self.faults.errors == "skip":
            return marked
        for number, line in enumerate(split_lines(marked), first_line):
            if SURROGATE.search(line):
                self.faults.replaced.add(number)
        return block.decode(errors="replace")

    def _bad_byte(self, block: bytes, position: int, first_line: int) -> DataError:
        before = block[:position].decode()
        context = re.split("[\r\n]", before[-20:])[-1]
        where = f"after {context!r}" if context else "at the start of the line"
        if self._encoding == "utf-8":
            problem = f"byte 0x{block[position]:02x} {where} is not valid UTF-8."
        else:
            problem = f"the bytes {where} are not valid {self._encoding}."
        readings = []
        if self._encoding == "utf-8" and not encoding_detection.marked_encoding(self._source.head):
            readings = encoding_detection.readings(block, position, self._likely)
        if readings:
            fix = "If the file is in another encoding, pass the one that reads right: "
            for index, (encoding, sample) in enumerate(readings):
                fix += ", " * bool(index) + keyword("encoding", encoding) + f" gives {sample!r}"
        elif self._likely:
            fix = "If the file is in another encoding, try " + keyword("encoding", self._likely)
        else:
            fix = "Mend the line, or name the file's encoding with " + keyword("encoding")
        if self._offer_errors:
            fix += "; " + BAD_BYTES_ADVICE
        return self.faults.error(first_line + count_line_ends(before), f"{problem} " + fix + ".")

    def _chunks(self) -> Iterator[bytes]:
        """UTF-8 without the BOM, in blocks that split neither a character nor a CRLF."""
        held = b""
        mark = codecs.BOM_UTF8
        for chunk in self._utf8():
            chunk = held + chunk
            unfinished = re.search(rb"(\r|[\xc0-\xff][\x80-\xbf]{0,2})\Z", chunk[-3:])
            held = unfinished[0] if unfinished else b""
            if chunk := chunk[: len(chunk) - len(held)]:
                yield chunk.removeprefix(mark)
                mark = b""
        yield held.removeprefix(mark)

    def _utf8(self) -> Iterator[bytes]:
        raw = iter(lambda: self._source.read(streams.BATCH_BYTES), b"")
        chunk = next(raw, b"")
        self._read_signature(chunk)
        if self._encoding is None:
            # ASCII reads the same in every candidate, so the choice can wait.
            while chunk and chunk.isascii():
                yield chunk
                chunk = next(raw, b"")
            if chunk[: -encoding_detection.SAMPLE_BYTES].isascii() and not self._source.typed:
                chunk += next(raw, b"")
            self._encoding, self._likely = encoding_detection.guess_encoding(chunk)
            self._announce()
        if self._encoding in ("utf-8", "utf-8-sig"):
            self._encoding = "utf-8"
            yield from chain([chunk], raw)
        else:
            yield from _transcode(chain([chunk], raw), self._encoding)

    def _read_signature(self, head: bytes) -> None:
        marked = encoding_detection.marked_encoding(self._source.head)
        if self._encoding in ("utf-16", "utf-32") and not marked:
            self._encoding += "-be" if head.startswith(b"\0") else "-le"
        if self._encoding is None:
            for signature, advice in _BINARY_FORMATS.items():
                if re.match(signature, head):
                    raise DataError(f"{self._source.name} is not text but " + advice + ".")
            self._encoding = marked or encoding_detection.unmarked_utf16(head)
            if not marked:
                self._announce()
        elif marked:
            self._likely = marked
            if marked == "utf-8":  # the mark is proof; the option may be meant for other files
                self._encoding = marked

    def _announce(self) -> None:
        if self._encoding not in (None, "utf-8"):
            warn(
                f"{self._source.name} is not UTF-8; reading it as {self._encoding.upper()}. "
                "Pass "
                + keyword("encoding", self._encoding)
                + " to confirm that, or name another encoding."
            )


def _transcode(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)(_MARK_BAD_BYTES)
    for chunk in chunks:
        yield decoder.decode(chunk).encode(errors="surrogateescape")
    yield decoder.decode(b"", final=True).encode(errors="surrogateescape")
