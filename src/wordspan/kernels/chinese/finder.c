/* The places of a lexicon's words in a text: the leftmost first, and there the longest. */
#include "chinese/chinese.h"

static bool is_joined(const ws_finder *finder, uint32_t before, const uint8_t *data, int32_t at,
                      int32_t end) {
    return finder->joining && at < end && ws_has_bit(finder->joining, before) &&
           ws_has_bit(finder->joining, ws_decode(data, &at, end));
}

bool ws_find_words(const void *tables, ws_texts texts, ws_spans *out) {
    const ws_finder *finder = tables;
    const ws_lexicon *lexicon = &finder->lexicon;
    for (size_t r = 0; r < texts.rows; r++) {
        uint32_t before = 0;
        for (int32_t at = texts.offsets[r], end = texts.offsets[r + 1]; at < end;) {
            int32_t start = at;
            uint32_t point = ws_decode(texts.data, &at, end), node = ws_follow(lexicon, 0, point);
            if (node && is_joined(finder, before, texts.data, start, end)) node = 0;
            before = point;
            bool found = false;
            for (int32_t to = at; node; node = ws_follow(lexicon, node, point)) {
                if (ws_entry(lexicon, node) && !is_joined(finder, point, texts.data, to, end)) {
                    found = true;
                    at = to;
                    before = point;
                }
                if (to == end) break;
                point = ws_decode(texts.data, &to, end);
            }
            if (found && !ws_reserve(out, 1)) return false;
            if (found) ws_emit(out, start, at);
        }
        out->rows[r + 1] = (int32_t)out->count;
    }
    return true;
}
