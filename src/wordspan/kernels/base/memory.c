/* Working memory. malloc hands large blocks back to the system, and faulting their pages in
 * again costs as much as a scan. So a few are kept for the next chunk of the column: by
 * each worker for itself, and by all other threads together. */
#include <stdlib.h>

#include "base/spans.h"

#define SMALLEST_KEPT ((size_t)1 << 16)
#define LARGEST_KEPT ((size_t)1 << 23)

typedef union {
    size_t size;
    ws_aligned alignment;
} header;

static ws_shared_pointer kept[WS_KEPT];
static WS_THREAD_LOCAL ws_scratch *own;

void *ws_allocate(size_t size) {
    header *block = NULL;
#ifndef WS_SANITIZED /* a roomy block would hide an overrun from the sanitizer */
    if (size >= SMALLEST_KEPT && size <= LARGEST_KEPT) {
        size = LARGEST_KEPT; /* one size fits all; pages that are never touched cost nothing */
        if (own && own->count) block = own->blocks[--own->count];
        for (int k = 0; k < WS_KEPT && !block; k++) block = ws_exchange(&kept[k], NULL);
    }
#endif
    if (!block && !(block = malloc(sizeof(header) + size))) return NULL;
    block->size = size;
    return block + 1;
}

void ws_free(void *memory) {
    header *block = memory ? (header *)memory - 1 : NULL;
    if (block && block->size == LARGEST_KEPT && own && own->count < WS_KEPT) {
        own->blocks[own->count++] = block;
        return;
    }
    for (int k = 0; k < WS_KEPT && block && block->size == LARGEST_KEPT; k++)
        block = ws_exchange(&kept[k], block);
    free(block);
}

void ws_own_scratch(ws_scratch *scratch) { own = scratch; }

void ws_release_scratch(ws_scratch *scratch) {
    if (own == scratch) own = NULL; /* after a fork, another thread releases it */
    while (scratch->count) ws_free((header *)scratch->blocks[--scratch->count] + 1);
}
