/* The game goes out of its tables' bounds: when something is thrown, when arrows are picked up, and when
 * it works out the view from the corner of a deep level that it is still building. Zeroed margins
 * around every table make those reads and writes harmless, and the same in every process. */
#include <stdlib.h>
#include <sys/mman.h>

#include "adapter.h"

enum { MARGIN = 192 * 1024, SMALLEST_TABLE = 1024 }; /* a 16-bit grid index reaches 128 KB */

static struct {
    char *start;
    size_t length;
} tables[256];
static size_t table_count;

static void *allocate(size_t length) {
    if (length < SMALLEST_TABLE) return malloc(length);
    char *padded = mmap(NULL, MARGIN + length + MARGIN, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (padded == MAP_FAILED || table_count == sizeof tables / sizeof *tables) fail("out of memory");
    tables[table_count].length = length;
    return tables[table_count++].start = padded + MARGIN;
}

static void *release(void *memory) {
    for (size_t index = 0; index < table_count; index++) {
        if (tables[index].start != memory) continue;
        munmap(tables[index].start - MARGIN, MARGIN + tables[index].length + MARGIN);
        tables[index] = tables[--table_count];
        return NULL;
    }
    free(memory);
    return NULL;
}

void margins_add(void) {
    *game.ralloc_aux = allocate;
    *game.rnfree_aux = release;
}
