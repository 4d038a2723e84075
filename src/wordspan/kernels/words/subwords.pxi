# Models' tokenizers: added tokens, and BPE, Unigram and WordPiece behind their cache.

cdef extern from "words/subwords.h" nogil:
    enum: WS_ID_BITS
    ctypedef struct ws_cache:
        pass
    ctypedef struct ws_model:
        const void *tables
    ctypedef struct ws_bpe:
        const ws_words *tokens
        const int32_t *ids
        int32_t byte_tokens[256]
        int32_t unknown
        bint is_byte_level, ignore_merges, fuse_unknown, may_cut
    ctypedef struct ws_unigram:
        ws_lexicon pieces
        const int32_t *ids
        const double *scores
        int32_t byte_ids[256]
    ctypedef struct ws_wordpiece:
        const ws_bert *bert
        const int32_t *ids
    ctypedef struct ws_added_token:
        int32_t id
        bint single_word, lstrip, rstrip
    ctypedef struct ws_added:
        ws_lexicon texts
        const ws_added_token *tokens
        const uint8_t *word_bits
        const uint8_t *space_bits
        uint8_t opens[1]
        int only_opener
    bint ws_encode_words(const ws_model *, ws_cache *, ws_slices, const int32_t *, size_t, bint,
                         ws_spans *)
    bint ws_bpe_prepare(ws_bpe *, const int32_t *, size_t)
    void ws_bpe_release(ws_bpe *)
    ws_model ws_bpe_model(const ws_bpe *)
    ws_model ws_unigram_model(const ws_unigram *)
    ws_model ws_wordpiece_model(const ws_wordpiece *)
    ws_scanner ws_find_added



cdef Lexicon numbered_lexicon(list words):
    """Word `n` has the entry `n + 1`."""
    cdef Lexicon lexicon = Lexicon()
    lexicon.reserve(len(words), sum(map(len, words)) // 2)
    for word in words:
        lexicon.add(word, 1)
    if lexicon.view.header.entries != len(words) + 1:
        raise ValueError("a word is listed twice")
    return lexicon


cdef class SubwordScanner(Scanner):
    """As a `Scanner`, it takes each text for one word."""

    cdef ws_model model
    cdef list caches  # those that no call is using

    def __cinit__(self):
        self.caches, self.labelled = [], True

    cdef int encode(
        self, ws_slices words, const int32_t *rows, size_t row_count, bint located, ws_spans *out
    ) except -1:
        if not self.model.tables:
            raise TypeError("make one of SubwordScanner's subclasses")
        # Each call has a cache to itself, so threads share nothing that changes.
        try:
            cache = self.caches.pop()
        except IndexError:
            cache = new_zeros(sizeof(ws_cache))
        cdef ws_cache *slots = <ws_cache *>view_struct(cache, sizeof(ws_cache))
        cdef bint done
        out.labelled = True
        if words.size < <size_t>WORTH_RELEASING:
            done = ws_encode_words(&self.model, slots, words, rows, row_count, located, out)
        else:
            with nogil:
                done = ws_encode_words(&self.model, slots, words, rows, row_count, located, out)
        self.caches.append(cache)
        if not done:
            raise MemoryError
        return 0

    cdef int scan(self, ws_texts texts, ws_spans *out) except -1:
        cdef size_t k
        cdef int32_t *rows = <int32_t *>ws_allocate(4 * (texts.rows + 1))
        if not rows:
            raise MemoryError
        for k in range(texts.rows + 1):
            rows[k] = k
        cdef ws_slices words = ws_slices(
            texts.data, texts.offsets[texts.rows], texts.offsets, texts.offsets + 1, texts.rows
        )
        try:
            return self.encode(words, rows, texts.rows, True, out)
        finally:
            ws_free(rows)

    def ids(self, list words):
        """The ids of one text's words."""
        cdef list parts = [PyUnicode_AsEncodedString(w, "utf-8", "surrogatepass") for w in words]
        cdef bytes data = b"".join(parts)
        cdef size_t k, count = len(parts)
        if len(data) > MAX_BYTES or count > <size_t>MAX_BYTES:
            raise OverflowError("the text does not fit 32-bit offsets")
        cdef int32_t[2] rows = [0, count]
        cdef int32_t[2] found = [0, 0]
        cdef ws_spans out = no_spans()
        cdef int32_t *edges = <int32_t *>ws_allocate(4 * (count + 1))
        if not edges:
            raise MemoryError
        edges[0], out.rows = 0, found
        for k in range(count):
            edges[k + 1] = edges[k] + len(<bytes>parts[k])
        try:
            self.encode(ws_slices(data, len(data), edges, edges + 1, count), rows, 1, False, &out)
            return [out.labels[k] for k in range(out.count)]
        finally:
            ws_free(edges)
            ws_release(&out)

    def words(self, const uint8_t[::1] data, ints starts, ints ends, ints rows, bint located):
        """As `column`, for lists of words."""
        cdef ws_slices words
        cdef ws_spans out = no_spans()
        view_slices(data, starts, ends, &words)
        check_offsets(rows, words.count)
        out.rows = <int32_t *>ws_allocate(4 * rows.shape[0])
        if not out.rows:
            raise MemoryError
        try:
            self.encode(words, &rows[0], rows.shape[0] - 1, located, &out)
            return (
                adopt(&out.rows, rows.shape[0]),
                adopt(&out.starts, out.count if located else 0),
                adopt(&out.ends, out.count if located else 0),
                adopt(&out.labels, out.count),
            )
        finally:
            ws_free(out.rows)
            ws_release(&out)


cdef class BpeScanner(SubwordScanner):
    cdef ws_bpe bpe

    def __init__(
        self, list tokens, ints ids, ints merges, list byte_tokens, *, int32_t unknown,
        bint is_byte_level, bint ignore_merges, bint fuse_unknown, bint may_cut,
    ):
        cdef Words table = Words()
        cdef bytes token
        cdef Py_ssize_t k, count = len(tokens), numbers = 0 if merges is None else merges.shape[0]
        cdef const int32_t *listed = NULL
        cdef bint done
        if merges is not None:
            listed = &ids[0]  # an empty list may have no address of its own
        if numbers:
            listed = &merges[0]
        for token in tokens:
            if not token or ws_words_add(&table.words, token, len(token), len(token)) < 0:
                raise ValueError("a token is empty, or there is no room for it")
        if (
            not table.words.count == <size_t>count == <size_t>ids.shape[0]
            or count >> <int>WS_ID_BITS
            or max(unknown, max(byte_tokens)) >= count
            or self.model.tables != NULL
        ):
            raise ValueError("the tokens do not fit their ids")
        for k in range(numbers):
            if not 0 <= merges[k] < ((2 << <int>WS_ID_BITS) - 1 if k % 4 == 2 else count):
                raise ValueError("a merge lies outside the vocabulary")
        self.bpe.tokens, self.bpe.ids = &table.words, &ids[0]
        self.bpe.unknown = -1 if is_byte_level else unknown
        self.bpe.byte_tokens, self.bpe.is_byte_level = byte_tokens, is_byte_level
        self.bpe.ignore_merges, self.bpe.fuse_unknown = ignore_merges, fuse_unknown
        self.bpe.may_cut, self.owner = may_cut, (table, ids)
        with nogil:
            done = ws_bpe_prepare(&self.bpe, listed, numbers // 4)
        if not done:
            raise MemoryError
        self.model = ws_bpe_model(&self.bpe)

    def __dealloc__(self):
        ws_bpe_release(&self.bpe)


cdef class UnigramScanner(SubwordScanner):
    """`ids` and `scores` begin with those of an unknown character."""

    cdef ws_unigram unigram

    def __init__(self, list pieces, ints ids, const double[::1] scores, list byte_ids):
        cdef Lexicon lexicon = numbered_lexicon(pieces)
        if not ids.shape[0] == scores.shape[0] == len(pieces) + 1:
            raise ValueError("each piece needs an id and a score")
        self.unigram.pieces, self.unigram.byte_ids = lexicon.view, byte_ids
        self.unigram.ids, self.unigram.scores = &ids[0], &scores[0]
        self.owner, self.model = (lexicon, ids, scores), ws_unigram_model(&self.unigram)


cdef class WordpieceScanner(SubwordScanner):
    cdef ws_wordpiece wordpiece

    def __init__(self, BertScanner words not None, ints ids):
        if (
            words.bert.collects
            or not words.bert.has_rules
            or words.bert.specials.count
            or max(<int64_t>words.bert.pieces.count - 1, words.bert.unknown) >= ids.shape[0]
        ):
            raise ValueError("the scanner does not give pieces that have these ids")
        self.wordpiece = ws_wordpiece(&words.bert, &ids[0])
        self.owner, self.model = (words, ids), ws_wordpiece_model(&self.wordpiece)


cdef class AddedScanner(Scanner):
    """A rule is a token's id, and whether it has single_word, lstrip and rstrip."""

    cdef ws_added added

    def __init__(self, list texts, list rules, bytes word_bits, bytes space_bits):
        cdef Lexicon lexicon = numbered_lexicon(texts)
        cdef uint8_t[::1] memory = bytearray(sizeof(ws_added_token) * (len(texts) + 1))
        cdef ws_added_token *tokens = <ws_added_token *>&memory[0]
        cdef bytes text
        cdef size_t k
        if len(rules) != len(texts):
            raise ValueError("each added token needs a rule")
        tokens[0].id, openers = -1, set()
        for k in range(len(texts)):
            number, single_word, lstrip, rstrip = rules[k]
            tokens[k + 1] = ws_added_token(number, single_word, lstrip, rstrip)
            text = PyUnicode_AsEncodedString(texts[k], "utf-8", "surrogatepass")
            openers.add(text[0])
            for second in text[1:2] or range(256):
                self.added.opens[<size_t>(second << 8 | text[0])] = True
        self.added.texts, self.added.tokens = lexicon.view, tokens
        self.added.only_opener = openers.pop() if len(openers) == 1 else -1
        self.added.word_bits = <const uint8_t *>view_struct(word_bits, 0x110000 // 8)
        self.added.space_bits = <const uint8_t *>view_struct(space_bits, 0x110000 // 8)
        self.scanner, self.tables, self.labelled = ws_find_added, &self.added, True
        self.owner = (lexicon, memory, word_bits, space_bits)
