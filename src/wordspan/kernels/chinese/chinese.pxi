# The dictionary and the segmenter.

cdef extern from "chinese/chinese.h" nogil:
    enum: WS_MAX_WORD, WS_MAX_SLOT_BITS, WS_MAX_ENTRIES, WS_FULL, WS_TAGGED
    const uint32_t WS_FORCE_SPLIT
    ctypedef struct ws_lexicon_header:
        uint32_t slot_bits, entry_capacity, nodes, entries, force_splits
    ctypedef struct ws_lexicon:
        ws_lexicon_header *header
        uint64_t *frequencies
        uint32_t *marks
    ctypedef struct ws_hmm:
        pass
    ctypedef struct ws_tagger:
        pass
    ctypedef struct ws_finder:
        ws_lexicon lexicon
        const uint8_t *joining
        ws_char_map folding
        const uint32_t *forms
        bint has_one_list, overlaps
        const uint8_t *openings
    enum: WS_FINDER_BITS
    uint32_t ws_long_opening(uint32_t)
    ctypedef struct ws_segmenter:
        ws_lexicon lexicon
        double log_total
        int mode
        const ws_hmm *hmm
        const ws_tagger *tagger
        bint keep_runs, keep_empty
    size_t ws_lexicon_size(uint32_t, uint32_t)
    ws_lexicon ws_lexicon_view(void *)
    ws_lexicon ws_lexicon_start(void *, uint32_t, uint32_t)
    bint ws_lexicon_has_room(const ws_lexicon *, size_t)
    bint ws_lexicon_copy(const ws_lexicon *, ws_lexicon *)
    uint64_t ws_lexicon_add(ws_lexicon *, const uint32_t *, size_t, uint64_t, uint32_t)
    int32_t ws_lexicon_find(const ws_lexicon *, const uint32_t *, size_t)
    ws_scanner ws_segment, ws_find_words
    bint ws_tagger_fits(const ws_tagger *, size_t)

import mmap
from contextlib import suppress
from math import log

cdef uint32_t MIN_SLOT_BITS = 12


cdef new_zeros(size_t size):
    """Look-ups jump all over a large table, so huge pages spare most address translations."""
    pages = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    if size > 2**22:
        with suppress(AttributeError, OSError):
            pages.madvise(mmap.MADV_HUGEPAGE)
    return memoryview(pages)


cdef Py_ssize_t read_word(word, uint32_t *points) except -1:
    cdef Py_ssize_t length = PyUnicode_GetLength(word)  # raises unless it is a str
    if length > WS_MAX_WORD:
        raise ValueError(f"a word has at most {WS_MAX_WORD} characters")
    PyUnicode_AsUCS4(word, points, WS_MAX_WORD, 0)
    return length


cdef class Lexicon:
    """Words with frequencies and tags. A borrowed buffer is copied before the first change.

    One thread at a time may change it, while any number read it. Where there is no GIL, critical
    sections keep a reader from seeing half of a move to a larger buffer.
    """

    cdef ws_lexicon view
    cdef bint borrowed
    cdef readonly object buffer
    cdef public object total

    def __init__(self, buffer=None, total=0):
        self.total = total
        if buffer is None:
            self.start(MIN_SLOT_BITS, 256)
            return
        self.buffer, self.borrowed = memoryview(buffer), True
        cdef const ws_lexicon_header *header = <const ws_lexicon_header *>view_struct(
            self.buffer[: sizeof(ws_lexicon_header)], sizeof(ws_lexicon_header)
        )
        if not MIN_SLOT_BITS <= header.slot_bits <= WS_MAX_SLOT_BITS:
            raise ValueError("the buffer holds no lexicon")
        size = ws_lexicon_size(header.slot_bits, header.entry_capacity)
        self.view = ws_lexicon_view(<void *>view_struct(self.buffer, size))

    cdef int start(self, uint32_t slot_bits, uint32_t entry_capacity) except -1:
        cdef uint8_t[::1] zeros
        zeros = buffer = new_zeros(ws_lexicon_size(slot_bits, entry_capacity))
        self.view = ws_lexicon_start(&zeros[0], slot_bits, entry_capacity)
        self.buffer, self.borrowed = buffer, False
        return 0

    cpdef reserve(self, size_t words, size_t characters):
        """Move to a buffer of our own, with room for this much more."""
        cdef ws_lexicon old = self.view
        cdef uint32_t slot_bits = old.header.slot_bits
        while old.header.nodes + characters >= (<size_t>3 << slot_bits) // 4:
            slot_bits += 1
        if slot_bits > WS_MAX_SLOT_BITS or old.header.entries + words > WS_MAX_ENTRIES:
            raise OverflowError("the lexicon is full")
        cdef Lexicon larger = Lexicon.__new__(Lexicon)
        larger.start(slot_bits, old.header.entries + words)
        if not ws_lexicon_copy(&old, &larger.view):
            raise MemoryError
        with cython.critical_section(self):
            self.view, self.buffer, self.borrowed = larger.view, larger.buffer, False

    cdef int32_t find(self, word) except -2:
        cdef uint32_t[WS_MAX_WORD] points
        if len(word) > WS_MAX_WORD:
            return -1
        return ws_lexicon_find(&self.view, points, read_word(word, points))

    cpdef uint64_t add(self, word, frequency, uint32_t tag=0) except? 0:
        """Set a word's frequency, add it to the total, and give the earlier one."""
        cdef uint32_t[WS_MAX_WORD] points
        cdef size_t length = read_word(word, points)
        cdef uint64_t count = frequency
        if not length:
            raise ValueError("a word cannot be empty")
        if self.borrowed or not ws_lexicon_has_room(&self.view, length):
            self.reserve(self.view.header.entries // 4 + 256, 2 * length)
        with cython.critical_section(self):
            self.total += frequency
            return ws_lexicon_add(&self.view, points, length, count, tag)

    def delete(self, word):
        """Make it no word, and one that the model may not put together either."""
        self.add(word, 0)
        self.view.marks[self.find(word)] |= WS_FORCE_SPLIT
        self.view.header.force_splits = 1

    @cython.critical_section
    def get(self, word, default=None):
        """A word's frequency, 0 for the mere prefix of a word, else `default`."""
        cdef int32_t entry = self.find(word)
        return default if entry < 0 else self.view.frequencies[entry]

    @cython.critical_section
    def tag(self, word):
        return self.view.marks[max(self.find(word), 0)] & ~WS_FORCE_SPLIT


cdef class Segmenter(Scanner):
    """`model` is the mode's hidden Markov model, or None. It sees words that are added later."""

    cdef Lexicon lexicon
    cdef ws_segmenter settings
    cdef object total

    def __init__(self, Lexicon lexicon not None, mode, model, bint keep_runs, bint keep_empty):
        self.scanner, self.lexicon = ws_segment, lexicon
        self.settings.mode = ["precise", "search", "full", "tagged"].index(mode)
        self.settings.keep_runs, self.settings.keep_empty = keep_runs, keep_empty
        self.labelled = self.settings.mode in (WS_FULL, WS_TAGGED)
        self.glues = self.settings.mode == WS_FULL
        if model is None:
            return
        self.owner = model = memoryview(model)
        if self.settings.mode == WS_TAGGED:
            self.settings.tagger = <const ws_tagger *>view_struct(model, model.nbytes)
            if not ws_tagger_fits(self.settings.tagger, model.nbytes):
                raise ValueError("the buffer holds no tagger")
        else:
            self.settings.hmm = <const ws_hmm *>view_struct(model, sizeof(ws_hmm))

    cdef int scan(self, ws_texts texts, ws_spans *out) except -1:
        cdef ws_segmenter settings
        with cython.critical_section(self.lexicon):
            if self.total is not self.lexicon.total:
                self.settings.log_total = log(self.lexicon.total)
                self.total = self.lexicon.total
            # Another thread may move the lexicon to a larger buffer while this one scans.
            held = self.lexicon.buffer
            settings = self.settings
            settings.lexicon = self.lexicon.view
        self.scan_with(&settings, texts, out)
        del held
        return 0


cdef bytes openings_of(lists):
    bits, marked = bytearray(<size_t>WS_FINDER_BITS // 8), set()
    for words in lists:
        for word in words:
            start = word[:4].encode("utf-8", "surrogatepass")[:4]
            if len(start) > 2:
                marked.add(ws_long_opening(int.from_bytes(start, "little")))
            elif start:
                for second in start[1:2] or range(256):
                    marked.add(start[0] | second << 8)
    for bit in marked:
        bits[bit >> 3] |= 1 << (bit & 7)
    return bytes(bits)


cdef class WordFinder(Scanner):
    cdef ws_finder finder

    def __init__(self, lists, bytes joining, folding=()):
        """A span's label is the number of its word's list. The words must be folded already."""
        cdef Lexicon lexicon = Lexicon()
        for number in reversed(range(len(lists))):
            for word in lists[number]:
                lexicon.add(word, 1, number + 1)
        self.finder.lexicon, self.finder.has_one_list = lexicon.view, len(lists) == 1
        if joining is not None:
            self.finder.joining = <const uint8_t *>view_struct(joining, 0x110000 // 8)
        if folding:
            self.finder.folding = view_char_map(folding[0], folding[1])
            self.finder.forms = <const uint32_t *>view_struct(folding[2], 4 * largest(folding[1]) + 4)
        openings = None if folding else openings_of(lists)
        if openings is not None:
            self.finder.openings = <bytes>openings
        self.scanner, self.tables, self.labelled = ws_find_words, &self.finder, True
        self.owner = (lexicon, joining, tuple(folding), openings)

    def overlapping(self):
        """A finder that gives the word at every place, also inside an earlier word."""
        cdef WordFinder other = WordFinder.__new__(WordFinder)
        other.finder, other.owner, other.labelled = self.finder, self, True
        other.finder.overlaps = True
        other.scanner, other.tables = self.scanner, &other.finder
        return other
