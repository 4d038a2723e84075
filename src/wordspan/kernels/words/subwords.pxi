# Models' tokenizers: added tokens, and BPE, Unigram and WordPiece behind their cache.

cdef extern from "words/subwords.h" nogil:
    enum: WS_ID_BITS
    enum: WS_FEWEST_CACHE_BITS, WS_MOST_CACHE_BITS
    ctypedef struct ws_cache:
        uint32_t bits
    ctypedef struct ws_word_rules:
        ws_char_map traits
        int family, most_digits
        bint keeps_last_run
    ws_scanner ws_scan_words
    ws_cache ws_cache_in(void *, uint32_t)
    bint ws_cache_is_crowded(const ws_cache *)
    void ws_cache_copy(const ws_cache *, ws_cache *)
    ctypedef struct ws_model:
        const void *tables
        void (*seed)(const void *, ws_cache *) noexcept nogil
    ctypedef struct ws_bpe:
        const ws_words *tokens
        const int32_t *ids
        int32_t byte_tokens[256]
        int32_t unknown
        bint is_byte_level, ignore_merges, fuse_unknown, may_cut
        uint32_t merge_bits
        uint8_t *is_reached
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
    bint ws_encode_texts(const ws_model *, ws_cache *, const ws_word_rules *, ws_texts, ws_spans *)
    bint ws_bpe_restore(ws_bpe *, const int32_t *, size_t, const uint8_t *)
    size_t ws_bpe_list_merges(const ws_bpe *, int32_t *)
    void ws_bpe_release(ws_bpe *)
    ws_model ws_bpe_model(const ws_bpe *)
    ws_model ws_unigram_model(const ws_unigram *)
    ws_model ws_wordpiece_model(const ws_wordpiece *)
    ws_scanner ws_find_added



cpdef Lexicon numbered_lexicon(list words):
    """Word `n` has the entry `n + 1`."""
    cdef Lexicon lexicon = Lexicon()
    lexicon.reserve(len(words), sum(map(len, words)) // 2)
    for word in words:
        lexicon.add(word, 1)
    if lexicon.view.header.entries != len(words) + 1:
        raise ValueError("a word is listed twice")
    return lexicon


cdef class WordSplitter(Scanner):
    """The words of one of the known patterns."""

    cdef ws_word_rules rules

    def __init__(self, blocks, traits, int family, int most_digits, bint keeps_last_run):
        self.rules = ws_word_rules(view_char_map(blocks, traits), family, most_digits, keeps_last_run)
        self.scanner, self.tables, self.owner = ws_scan_words, &self.rules, (blocks, traits)


cdef uint32_t MOST_CACHE_BITS = 26  # 64 MiB
cdef uint32_t BULK_CACHE_BITS = 23


def limit_word_caches(uint32_t bits):
    """For tests: caches grow to 2**bits bytes from now on. Gives the earlier limit."""
    global MOST_CACHE_BITS
    earlier = MOST_CACHE_BITS
    MOST_CACHE_BITS = min(max(bits, <uint32_t>WS_FEWEST_CACHE_BITS), <uint32_t>WS_MOST_CACHE_BITS)
    return earlier


@cython.final
cdef class WordCache:
    """It starts small, so that a few short texts take little memory."""

    cdef ws_cache cache
    cdef object memory

    cdef int fit(self, const ws_model *model, size_t size) except -1:
        """Make room before `size` bytes of text."""
        cdef uint32_t old = self.cache.bits, bits = max(old, <uint32_t>WS_FEWEST_CACHE_BITS)
        if old and ws_cache_is_crowded(&self.cache):
            bits += 2 if bits < BULK_CACHE_BITS + 1 else 1
        if size >= 2**16:
            bits = max(bits, BULK_CACHE_BITS)
        bits = min(bits, MOST_CACHE_BITS)
        if bits <= old:
            return 0
        memory = new_zeros(<size_t>1 << bits)
        cdef ws_cache larger = ws_cache_in(<void *>view_struct(memory, <size_t>1 << bits), bits)
        with nogil:
            if old:
                ws_cache_copy(&self.cache, &larger)
            if model.seed and old < BULK_CACHE_BITS <= bits:
                model.seed(model.tables, &larger)
        self.cache, self.memory = larger, memory
        return 0


# Each id is one object, in the lists of all models.
cdef list shared_ints = [None] * 2**18


cdef list as_ints(const int32_t *ids, size_t count):
    cdef list found = [None] * count
    cdef size_t k
    for k in range(count):
        number = shared_ints[ids[k]] if <uint32_t>ids[k] < 2**18 else ids[k]
        if number is None:
            with cython.critical_section(shared_ints):
                if shared_ints[ids[k]] is None:
                    shared_ints[ids[k]] = ids[k]
            number = shared_ints[ids[k]]
        found[k] = number
    return found


cdef class SubwordScanner(Scanner):
    """As a `Scanner`, it takes each text for one word."""

    cdef ws_model model
    cdef list caches  # those that no call is using

    def __cinit__(self):
        self.caches, self.labelled = [], True

    cdef WordCache take_cache(self, size_t size):
        """Each call has a cache to itself, so threads share nothing that changes."""
        if not self.model.tables:
            raise TypeError("make one of SubwordScanner's subclasses")
        cdef WordCache cache
        try:
            cache = self.caches.pop()
        except IndexError:
            cache = WordCache()
        cache.fit(&self.model, size)
        return cache

    cdef int encode(
        self, ws_slices words, const int32_t *rows, size_t row_count, bint located, ws_spans *out
    ) except -1:
        cdef WordCache cache = self.take_cache(words.size)
        out.labelled = True
        cdef PyThreadState *state = release_for(16 * words.size)
        cdef bint done = ws_encode_words(&self.model, &cache.cache, words, rows, row_count, located, out)
        acquire(state)
        self.caches.append(cache)
        if not done:
            raise MemoryError
        return 0

    cdef int encode_texts(self, WordSplitter words, ws_texts texts, ws_spans *out) except -1:
        cdef size_t size = texts.offsets[texts.rows]
        if not words.tables:
            raise TypeError("the splitter has no rules")
        cdef WordCache cache = self.take_cache(size)
        out.labelled = True
        cdef PyThreadState *state = release_for(16 * size)
        cdef bint done = ws_encode_texts(&self.model, &cache.cache, &words.rules, texts, out)
        acquire(state)
        self.caches.append(cache)
        if not done:
            raise MemoryError
        return 0

    def ids_of_text(self, WordSplitter words not None, Scanner unless, otherwise, text):
        """`otherwise` takes a text in which `unless` finds anything, or that the kernel cannot do."""
        found = self.try_text(words, unless, text)
        return otherwise(text) if found is None else found

    cdef list try_text(self, WordSplitter words, Scanner unless, text):
        cdef bytes data
        try:
            data = PyUnicode_AsUTF8String(text)
        except UnicodeEncodeError:
            return None
        if len(data) > MAX_BYTES:
            return None
        cdef int32_t[2] offsets = [0, len(data)]
        cdef int32_t[2] rows = [0, 0]
        cdef ws_texts texts = ws_texts(data, &offsets[0], 1)
        cdef ws_spans out = no_spans()
        cdef size_t k
        out.rows = rows
        try:
            if unless is not None:
                unless.scan(texts, &out)
                if out.count:
                    return None
                ws_release(&out)
                out = no_spans()
                out.rows = rows
            self.encode_texts(words, texts, &out)
            for k in range(out.count):
                if out.labels[k] < 0:
                    return None
            return as_ints(out.labels, out.count)
        finally:
            ws_release(&out)

    def ids_of_texts(self, WordSplitter words not None, const uint8_t[::1] data, ints offsets):
        """Where each text's ids begin, and the ids."""
        cdef ws_texts texts = view_texts(data, offsets)
        cdef ws_spans out = no_spans()
        out.rows = <int32_t *>ws_allocate(4 * (texts.rows + 1))
        if not out.rows:
            raise MemoryError
        try:
            self.encode_texts(words, texts, &out)
            return adopt(&out.rows, texts.rows + 1), adopt(&out.labels, out.count)
        finally:
            ws_free(out.rows)
            ws_release(&out)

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
            return as_ints(out.labels, out.count)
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


cdef Words table_of(const uint8_t[::1] data, ints offsets):
    cdef Words table = Words()
    cdef ws_texts texts = view_texts(data, offsets)
    cdef size_t k
    for k in range(texts.rows):
        if offsets[k] == offsets[k + 1] or ws_words_add(
            &table.words, &data[offsets[k]], offsets[k + 1] - offsets[k], data.shape[0] - offsets[k]
        ) < 0:
            raise ValueError("a token is empty, or there is no room for it")
    return table


cdef class BpeScanner(SubwordScanner):
    """With `is_reached`, the merges are those that `prepared` gave beside it."""

    cdef ws_bpe bpe

    def __init__(
        self, data, offsets, ints ids, ints merges, bytes is_reached, list byte_tokens, *,
        int32_t unknown, bint is_byte_level, bint ignore_merges, bint fuse_unknown, bint may_cut,
    ):
        cdef Words table = table_of(data, offsets)
        cdef Py_ssize_t k, count = len(offsets) - 1
        cdef Py_ssize_t numbers = 0 if merges is None else merges.shape[0]
        cdef const int32_t *listed = NULL
        cdef const uint8_t *reached = NULL
        cdef bint done
        if merges is not None:
            listed = &ids[0]  # an empty list may have no address of its own
        if numbers:
            listed = &merges[0]
        if is_reached is not None:
            if len(is_reached) != count // 8 + 1:
                raise ValueError("each token needs a bit")
            reached = is_reached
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
            if reached:
                done = ws_bpe_restore(&self.bpe, listed, numbers // 4, reached)
            else:
                done = ws_bpe_prepare(&self.bpe, listed, numbers // 4)
        if not done:
            raise MemoryError
        self.model = ws_bpe_model(&self.bpe)

    def prepared(self):
        """The merges that can ever apply, and which tokens their own text merges into."""
        if not self.model.tables:
            raise TypeError("the scanner has no tables")
        merges = bytearray(16 << self.bpe.merge_bits)
        cdef size_t count = ws_bpe_list_merges(&self.bpe, <int32_t *><char *>merges)
        return bytes(merges[: 16 * count]), self.bpe.is_reached[: self.bpe.tokens.count // 8 + 1]

    def __dealloc__(self):
        ws_bpe_release(&self.bpe)


cdef class UnigramScanner(SubwordScanner):
    """`ids` and `scores` begin with those of an unknown character."""

    cdef ws_unigram unigram

    def __init__(self, Lexicon lexicon not None, ints ids, const double[::1] scores, list byte_ids):
        if not ids.shape[0] == scores.shape[0] == lexicon.view.header.entries:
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
