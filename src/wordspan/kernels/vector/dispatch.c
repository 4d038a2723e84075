/* Choosing an instruction set at run time. */
#include "vector/vector.h"

extern const ws_vector ws_portable, ws_avx512, ws_avx2, ws_neon;

const ws_vector *ws_active = &ws_portable;

const ws_vector *ws_available(size_t index) {
#ifdef WS_HAS_AVX512
    if (ws_runs_avx512() && index-- == 0) return &ws_avx512;
#endif
#ifdef WS_HAS_AVX2
    if (ws_runs_avx2() && index-- == 0) return &ws_avx2;
#endif
#ifdef WS_HAS_NEON
    if (index-- == 0) return &ws_neon;
#endif
    return index == 0 ? &ws_portable : NULL;
}

bool ws_scan_runs(const void *tables, ws_texts texts, ws_spans *out) {
    return ws_active->scan_runs(tables, texts, out);
}

bool ws_scan_classes(const void *tables, ws_texts texts, ws_spans *out) {
    return ws_active->scan_classes(tables, texts, out);
}
