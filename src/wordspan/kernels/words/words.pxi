# Sets of words, and BERT's scanner over them.

cdef extern from "words/bert.h" nogil:
    ctypedef struct ws_words:
        uint8_t *bytes
        int32_t *offsets
        int64_t *counts
        size_t count
    bint ws_words_start(ws_words *, uint64_t)
    void ws_words_release(ws_words *)
    int32_t ws_words_add(ws_words *, const uint8_t *, size_t, size_t)
    bint ws_words_add_all(ws_words *, ws_slices, int32_t *)
    void ws_words_find_all(const ws_words *, ws_slices, int32_t *)

    enum: WS_PREFIX_ROOM
    ctypedef struct ws_bert:
        ws_char_map rule_of
        const uint32_t *firsts
        const uint32_t *outputs
        bint has_rules, keep_spaces, keep_unused, collects, limit_in_characters
        ws_slices specials
        const int32_t *special_labels
        ws_words *pieces
        uint8_t prefix[1]
        size_t prefix_size, limit
        int32_t unknown
    void ws_bert_prepare(ws_bert *)
    ws_scanner ws_scan_bert

cdef extern from "words/ranking.h" nogil:
    bint ws_rank(ws_slices, const int64_t *, int32_t *)

import os


def rank(const uint8_t[::1] data, ints starts, ints ends, const int64_t[::1] counts, allocate):
    """The strings' positions by falling count, ties in code point order."""
    cdef ws_slices slices
    cdef bint done
    view_slices(data, starts, ends, &slices)
    buffers = []
    cdef int32_t *order = new_ints(allocate, common_length((slices.count, counts.shape[0])), buffers)
    with nogil:
        done = ws_rank(slices, &counts[0], order)
    if not done:
        raise MemoryError
    return buffers[0]


cdef class Words:
    """Any number of threads may call `find`. One that is changed belongs to one thread."""

    cdef ws_words words

    def __cinit__(self, words=()):
        cdef bytes encoded
        if not ws_words_start(&self.words, int.from_bytes(os.urandom(8), "little")):
            raise MemoryError
        for word in words:
            encoded = PyUnicode_AsEncodedString(word, "utf-8", "surrogatepass")
            if ws_words_add(&self.words, encoded, len(encoded), len(encoded)) < 0:
                raise MemoryError

    def __dealloc__(self):
        ws_words_release(&self.words)

    def __len__(self):
        return self.words.count

    def size(self):
        """The bytes of all words together."""
        return self.words.offsets[self.words.count]

    def strings(self, size_t first):
        """The words from this position on."""
        cdef const int32_t *edges = self.words.offsets
        cdef size_t k
        return [
            PyUnicode_DecodeUTF8(<char *>self.words.bytes + edges[k], edges[k + 1] - edges[k], NULL)
            for k in range(first, self.words.count)
        ]

    def find(
        self, const uint8_t[::1] data, const int32_t[::1] starts, const int32_t[::1] ends, allocate
    ):
        cdef ws_slices slices
        view_slices(data, starts, ends, &slices)
        buffers = []
        cdef int32_t *numbers = <int32_t *>new_buffer(allocate, 4 * slices.count, buffers)
        with nogil:
            ws_words_find_all(&self.words, slices, numbers)
        return buffers[0]

    def add(
        self, const uint8_t[::1] data, const int32_t[::1] starts, const int32_t[::1] ends, allocate
    ):
        """Count each string, and give its position."""
        cdef ws_slices slices
        cdef bint done
        cdef int64_t total = view_slices(data, starts, ends, &slices)
        buffers = []
        cdef int32_t *numbers = new_ints(allocate, slices.count, buffers)
        cdef PyThreadState *state = release_for(total + 4 * slices.count)
        done = ws_words_add_all(&self.words, slices, numbers)
        acquire(state)
        if not done:
            raise MemoryError
        return buffers[0]

    def export(self):
        cdef size_t count = self.words.count
        return (
            (<char *>self.words.bytes)[: self.words.offsets[count]],
            (<char *>self.words.offsets)[: 4 * (count + 1)],
            (<char *>self.words.counts)[: 8 * count],
        )


cdef class BertScanner(Scanner):
    """With no `prefix` it gives whole words, and adds them to `pieces`."""

    cdef ws_bert bert

    def __init__(
        self, Words pieces not None, *, rules=None, specials=None, bint keep_spaces=False,
        bint keep_unused=False, bytes prefix=None, size_t limit=0, bint limit_in_characters=False,
        int32_t unknown=-1,
    ):
        self.owner = (pieces, rules, specials)
        self.scanner, self.tables, self.labelled = ws_scan_bert, &self.bert, True
        self.bert.pieces, self.bert.collects = &pieces.words, prefix is None
        self.bert.keep_spaces, self.bert.keep_unused = keep_spaces, keep_unused
        self.bert.limit, self.bert.limit_in_characters = limit, limit_in_characters
        self.bert.unknown = unknown
        if prefix is not None:
            if len(prefix) > WS_PREFIX_ROOM:
                raise ValueError("the prefix is too long")
            self.bert.prefix_size = len(prefix)
            memcpy(self.bert.prefix, <char *>prefix, len(prefix))
        if rules is not None:
            self.take_rules(rules[0], rules[1], rules[2].cast("I"), rules[3].cast("I"))
        if specials is not None:
            self.take_specials(specials[0], specials[1], specials[2])
        ws_bert_prepare(&self.bert)

    cdef take_rules(self, blocks, values, const uint32_t[::1] firsts, const uint32_t[::1] outputs):
        if largest(values) + 1 >= <size_t>firsts.shape[0] or max(firsts) > outputs.shape[0]:
            raise ValueError("a rule lies outside its table")
        self.bert.rule_of, self.bert.has_rules = view_char_map(blocks, values), True
        self.bert.firsts, self.bert.outputs = &firsts[0], &outputs[0]

    cdef take_specials(
        self, const uint8_t[::1] data, const int32_t[::1] offsets, const int32_t[::1] labels
    ):
        check_offsets(offsets, data.shape[0])
        if labels.shape[0] != offsets.shape[0] - 1 or len(set(offsets)) < offsets.shape[0]:
            raise ValueError("each special token needs a text and a label")
        view_slices(data, offsets[: labels.shape[0]], offsets[1:], &self.bert.specials)
        self.bert.special_labels = &labels[0]
