/* What the adapter asks about objects and creatures. */
#include <stdio.h>

#include "drill.h"

enum kind wanted_kind;

bool item_tester_okay(const struct object_type *object) { return object->k_idx == (int)wanted_kind; }

int silmarils_possessed(void) {
    int count = 0;
    for (int slot = 0; slot < PACK_SLOTS; slot++) count += inventory[slot].k_idx == JEWEL;
    return count;
}

void object_desc(char *name, size_t capacity, const struct object_type *object, int article, int detail) {
    (void)article, (void)detail;
    snprintf(name, capacity, "%s", object->k_idx == JEWEL ? "a practice Silmaril" : "a Potion of Healing");
}

void monster_desc(char *name, size_t capacity, const struct monster_type *monster, int mode) {
    (void)monster, (void)mode;
    snprintf(name, capacity, "a Straw orc");
}

bool get_alertness_text(struct monster_type *monster, int capacity, char *text, int *colour) {
    snprintf(text, (size_t)capacity, "%s", monster->awake ? "Confident 1" : "Sleeping");
    *colour = GREY;
    return true;
}
