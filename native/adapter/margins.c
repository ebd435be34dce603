/* Throwing and picking up arrows make the game read outside three of its arrays. Zeroed margins make
 * those reads safe, and the same in every process. */
#include <stdlib.h>
#include <string.h>

#include "adapter.h"

enum { MARGIN = 64 * 1024 };

static void surround(char **array, size_t length) {
    char *padded = calloc(1, MARGIN + length + MARGIN);
    if (!padded) fail("out of memory");
    *array = memcpy(padded + MARGIN, *array, length);
}

void margins_add(void) {
    surround(game.cave_m_idx, CAVE_ROWS * CAVE_COLUMNS * sizeof(int16_t));
    surround(game.mon_list, MONSTER_SLOTS * game.size_monster_type);
    surround(game.inventory, INVENTORY_SLOTS * game.size_object_type);
}
