# The segmenter's linear model: its table of n-grams, its scanner and its learner.

cdef extern from "linear.h" nogil:
    enum: WS_REACH, WS_PLACES, WS_SHAPES, WS_TYPE_BITS
    ctypedef struct ws_weights:
        pass
    ctypedef struct ws_gram:
        uint64_t key
        uint32_t weights
    ctypedef struct ws_linear:
        ws_char_map units, kinds
        const uint16_t *guards
        const ws_gram *grams
        uint32_t slot_bits
        const ws_weights *weights
        const ws_weights *shapes
        ws_lexicon user_words
        const int32_t *kept
        size_t kept_count
    ctypedef struct ws_learnt:
        pass
    ctypedef struct ws_lessons:
        const int32_t *features
        const uint8_t *labels
        size_t columns
        const float *rates
        float margin
    void ws_add_grams(ws_gram *, uint32_t, const uint64_t *, const uint32_t *, size_t)
    ws_scanner ws_cut_words
    bint ws_learn(ws_learnt *, const ws_lessons *, size_t, size_t)


def gram_table(const uint64_t[::1] keys, const uint32_t[::1] weights):
    """The hash table of these n-grams. The earlier ones get the slots that are probed first."""
    cdef size_t count = keys.shape[0]
    cdef uint32_t slot_bits = 4
    while <size_t>1 << slot_bits <= 2 * count:
        slot_bits += 1
    if slot_bits > 30 or <size_t>weights.shape[0] != count:
        raise ValueError("the n-grams are too many, or lack weights")
    table = bytearray(sizeof(ws_gram) << slot_bits)
    cdef uint8_t[::1] slots = table
    with nogil:
        ws_add_grams(<ws_gram *>&slots[0], slot_bits, &keys[0], &weights[0], count)
    return table


cdef class LinearScanner(Scanner):
    cdef ws_linear model

    def __init__(self, tables, user_words):
        unit_blocks, units, kind_blocks, kinds, guards, grams, weights, shapes = tables
        cdef size_t k, vectors = len(weights) // sizeof(ws_weights)
        cdef size_t slots = len(grams) // sizeof(ws_gram), empty = 0, furthest = largest(units)
        cdef const uint16_t[::1] cells = guards.cast("H")
        cdef Lexicon lexicon = Lexicon()
        self.model.units = view_char_map(unit_blocks, units)
        self.model.kinds = view_char_map(kind_blocks, kinds)
        self.model.guards = &cells[0]
        self.model.slot_bits = max(1, (<object>slots).bit_length() - 1)
        self.model.grams = <const ws_gram *>view_struct(grams, sizeof(ws_gram) << self.model.slot_bits)
        self.model.weights = <const ws_weights *>view_struct(weights, vectors * sizeof(ws_weights))
        self.model.shapes = <const ws_weights *>view_struct(shapes, WS_SHAPES * sizeof(ws_weights))
        for k in range(slots):
            empty += self.model.grams[k].key == 0
            furthest = max(furthest, self.model.grams[k].weights)
        if not empty or furthest >= vectors or self.model.slot_bits > 30:
            raise ValueError("the n-grams point outside their weights")
        if (largest(guards) >> 2) + (largest(kinds) >> WS_TYPE_BITS) >= <size_t>cells.shape[0]:
            raise ValueError("the machine can leave its table")
        for word in user_words:
            lexicon.add(word, 1)
        if user_words:
            self.model.user_words = lexicon.view
        self.scanner, self.tables, self.owner = ws_cut_words, &self.model, (tables, lexicon)

    def keeping(self, const int32_t[::1] edges):
        """The same scanner for one text or column, in which these spans of bytes stay whole."""
        cdef LinearScanner copy = LinearScanner.__new__(LinearScanner)
        copy.model = self.model
        copy.model.kept, copy.model.kept_count = &edges[0], edges.shape[0] // 2
        copy.scanner, copy.tables, copy.owner = ws_cut_words, &copy.model, (self, edges)
        return copy


def learn(
    float[:, ::1] learnt,
    const int32_t[:, ::1] features,
    const uint8_t[::1] labels,
    const int64_t[:, ::1] sentences,
    const float[:, ::1] rates,
    float margin,
):
    """One step for each sentence, which is given by its first character and its length."""
    cdef ws_lessons lessons = ws_lessons(
        &features[0, 0], &labels[0], features.shape[1], &rates[0, 0], margin
    )
    cdef int64_t first, length, size = min(features.shape[0], labels.shape[0])
    cdef size_t k, n
    cdef bint fits = True, done = True
    if (learnt.shape[1], rates.shape[0], rates.shape[1], sentences.shape[1]) != (
        2 * WS_PLACES, features.shape[1], WS_PLACES, 2
    ):
        raise ValueError("the arrays do not have the learner's shapes")
    with nogil:
        for n in range(<size_t>sentences.shape[0]):
            first, length = sentences[n, 0], sentences[n, 1]
            fits = WS_REACH <= first <= size and 0 <= length <= size - WS_REACH - first
            if not fits:
                break
            for k in range(
                (first - WS_REACH) * lessons.columns, (first + length + WS_REACH) * lessons.columns
            ):
                fits &= 0 <= lessons.features[k] < learnt.shape[0]
            done = fits and ws_learn(<ws_learnt *>&learnt[0, 0], &lessons, first, length)
            if not done:
                break
    if not fits:
        raise ValueError("a sentence or a feature lies outside its array")
    if not done:
        raise MemoryError
