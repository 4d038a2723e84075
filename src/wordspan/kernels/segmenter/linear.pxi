# The segmenter's linear model: its table of n-grams, its scanner and its learner.

cdef extern from "segmenter/linear.h" nogil:
    enum: WS_REACH, WS_PLACES, WS_SHAPES, WS_TYPE_BITS
    ctypedef struct ws_weights:
        pass
    ctypedef struct ws_gram:
        pass
    ctypedef struct ws_grams:
        ws_gram *slots
        uint16_t *pilots
        uint32_t slot_count, pilot_count
    ctypedef struct ws_linear:
        const uint16_t *blocks
        const uint32_t *characters
        const uint16_t *guards
        const ws_weights *unigrams
        const ws_weights *shapes
        ws_grams grams
        ws_lexicon user_words
        const int32_t *kept
        size_t kept_count
    ctypedef struct ws_learnt:
        pass
    ctypedef struct ws_examples:
        const int32_t *features
        const uint8_t *labels
        const uint8_t *hidden
        size_t columns
        const float *rates
        float margin
    bint ws_place_grams(ws_grams, const uint64_t *, const ws_weights *, size_t)
    ws_scanner ws_cut_words
    bint ws_learn(ws_learnt *, const ws_examples *, size_t, size_t)


cdef ws_grams view_grams(slots, pilots) except *:
    cdef uint32_t slot_count = len(slots) // sizeof(ws_gram), pilot_count = len(pilots) // 2
    if not slot_count or not pilot_count:
        raise ValueError("the table of n-grams is empty")
    return ws_grams(
        <ws_gram *>view_struct(slots, slot_count * sizeof(ws_gram)),
        <uint16_t *>view_struct(pilots, pilot_count * sizeof(uint16_t)),
        slot_count,
        pilot_count,
    )


def gram_table(const uint64_t[::1] keys, const uint8_t[::1] weights):
    """The slots and the pilots of a `ws_grams`."""
    cdef size_t count = keys.shape[0]
    cdef bint done
    if count > 2**30 or <size_t>weights.shape[0] != count * sizeof(ws_weights):
        raise ValueError("the n-grams are too many, or lack weights")
    table = bytearray(sizeof(ws_gram) * (count + count // 8 + 64)), bytearray(2 * (count // 4 + 8))
    cdef ws_grams grams = view_grams(table[0], table[1])
    with nogil:
        done = ws_place_grams(grams, &keys[0], <const ws_weights *>&weights[0], count)
    if not done:
        raise MemoryError("the n-grams found no room")
    return table


cdef class LinearScanner(Scanner):
    cdef ws_linear model

    def __init__(self, tables, user_words):
        blocks, characters, guards, unigrams, shapes, slots, pilots = tables
        cdef const uint32_t[::1] traits = characters.cast("I")
        cdef const uint16_t[::1] cells = guards.cast("H")
        cdef size_t k, last_unit = 0, last_class = 0
        cdef Lexicon lexicon = Lexicon()
        for k in range(<size_t>traits.shape[0]):
            last_unit = max(last_unit, <uint16_t>traits[k])
            last_class = max(last_class, traits[k] >> (16 + WS_TYPE_BITS))
        if (
            128 * (largest(blocks) + 1) > <size_t>traits.shape[0]
            or (largest(guards) >> 2) + last_class >= <size_t>cells.shape[0]
            or (last_unit + 1) * sizeof(ws_weights) > <size_t>len(unigrams)
        ):
            raise ValueError("a character leads outside the tables")
        self.model.blocks = <const uint16_t *>view_struct(blocks, 2 * 0x110000 // 128)
        self.model.characters, self.model.guards = &traits[0], &cells[0]
        self.model.unigrams = <const ws_weights *>view_struct(unigrams, len(unigrams))
        self.model.shapes = <const ws_weights *>view_struct(shapes, WS_SHAPES * sizeof(ws_weights))
        self.model.grams = view_grams(slots, pilots)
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
    const uint8_t[::1] hidden,
    const int64_t[:, ::1] sentences,
    const float[:, ::1] rates,
    float margin,
):
    """One step for each sentence, which is given by its first character and its length."""
    cdef ws_examples examples = ws_examples(
        &features[0, 0], &labels[0], &hidden[0], features.shape[1], &rates[0, 0], margin
    )
    cdef int64_t first, length, size = min(features.shape[0], labels.shape[0], hidden.shape[0])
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
                (first - WS_REACH) * examples.columns, (first + length + WS_REACH) * examples.columns
            ):
                fits &= 0 <= examples.features[k] < learnt.shape[0]
            done = fits and ws_learn(<ws_learnt *>&learnt[0, 0], &examples, first, length)
            if not done:
                break
    if not fits:
        raise ValueError("a sentence or a feature lies outside its array")
    if not done:
        raise MemoryError
