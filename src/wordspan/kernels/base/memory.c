/* Working memory. malloc hands large blocks back to the system, and faulting their pages in
 * again costs as much as a scan. So a few are kept for the next chunk of the column. */
#include <stdlib.h>

#include "base/spans.h"

#define KEPT 16
#define SMALLEST_KEPT ((size_t)1 << 16)
#define LARGEST_KEPT ((size_t)1 << 23)

typedef union {
    size_t size;
    ws_aligned alignment;
} header;

static ws_shared_pointer kept[KEPT];

void *ws_allocate(size_t size) {
    header *block = NULL;
#ifndef WS_SANITIZED /* a roomy block would hide an overrun from the sanitizer */
    if (size >= SMALLEST_KEPT && size <= LARGEST_KEPT) {
        size = LARGEST_KEPT; /* one size fits all; pages that are never touched cost nothing */
        for (int k = 0; k < KEPT && !block; k++) block = ws_exchange(&kept[k], NULL);
    }
#endif
    if (!block && !(block = malloc(sizeof(header) + size))) return NULL;
    block->size = size;
    return block + 1;
}

void ws_free(void *memory) {
    header *block = memory ? (header *)memory - 1 : NULL;
    for (int k = 0; k < KEPT && block && block->size == LARGEST_KEPT; k++)
        block = ws_exchange(&kept[k], block);
    free(block);
}
