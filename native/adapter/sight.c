/* Names what the player could name with the look and inventory commands, one tab-separated line a
 * thing. What is hidden never leaves this process. silq_game/engine/sight.py reads the lines. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "adapter.h"

enum { FROM_WORN = 1, FROM_PACK = 2, FROM_FLOOR = 4, WITH_ARTICLE = 0x08, FULL_DETAIL = 3 };

static char packet[PACKET_BYTES] = "O";
static size_t used;

static __attribute__((format(printf, 1, 2))) void report(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t needed = (size_t)vsnprintf(packet + used, sizeof packet - used, format, arguments);
    va_end(arguments);
    if (needed < sizeof packet - used) used += needed;
}

static int row_of(int y) { return y - PLAYER(wy) + MAP_TOP; }
static int column_of(int x) { return x - PLAYER(wx) + MAP_LEFT; }
static char drawn_at(int y, int x) { return WINDOW(vc)[row_of(y) * COLUMNS + column_of(x)]; }
static int flags_at(int y, int x) { return (*game.cave_info)[y * CAVE_INFO_COLUMNS + x]; }

static bool is_on_panel(int y, int x) {
    return (unsigned)(y - PLAYER(wy)) < MAP_ROWS && (unsigned)(x - PLAYER(wx)) < MAP_COLUMNS;
}

/* Rage blanks every square that is out of sight. */
static bool is_shown(int y, int x) { return is_on_panel(y, x) && (!PLAYER(rage) || flags_at(y, x) & CAVE_SEEN); }

static const char *object_name(char *object) {
    static char name[160];
    /* Describing an object marks its kind as seen, which observing must not do. */
    char *kind = ELEMENT(k_info, object_kind, MEMBER(object, object_type, k_idx));
    bool seen = MEMBER(kind, object_kind, everseen);
    game.object_desc(name, sizeof name, object, true, FULL_DETAIL);
    MEMBER(kind, object_kind, everseen) = seen;
    return name;
}

static bool is_offered(char *object, int source) {
    return PLAYER(get_item_mode) & source && game.item_tester_okay(object);
}

static void report_inventory(void) {
    for (int slot = 0; slot < INVENTORY_SLOTS; slot++) {
        char *object = ELEMENT(inventory, object_type, slot);
        if (!MEMBER(object, object_type, k_idx)) continue;
        bool offered = is_offered(object, slot < FIRST_WORN_SLOT ? FROM_PACK : FROM_WORN);
        int weight = MEMBER(object, object_type, number) * MEMBER(object, object_type, weight);
        report("item\t%d\t%d\t%s\t%d\n", slot, offered, object_name(object), weight);
    }
    report("page\t%d\n", PLAYER(command_wrk));
}

static void report_floor_offer(void) {
    int index = ((int16_t *)*game.cave_o_idx)[PLAYER(py) * CAVE_COLUMNS + PLAYER(px)];
    for (char *object; index > 0; index = MEMBER(object, object_type, next_o_idx)) {
        object = ELEMENT(o_list, object_type, index);
        if (!is_offered(object, FROM_FLOOR)) continue;
        bool known = MEMBER(object, object_type, marked) && !PLAYER(image);
        report("item\t-1\t1\t%s\t0\n", known ? object_name(object) : "something");
        return; /* the floor key takes the first that fits */
    }
}

static void report_creatures(void) {
    for (int index = 1; index < *game.mon_max; index++) {
        char *monster = ELEMENT(mon_list, monster_type, index), name[80] = "an enemy", mood[20] = "";
        int y = MEMBER(monster, monster_type, fy), x = MEMBER(monster, monster_type, fx), colour;
        int health = MEMBER(monster, monster_type, hp), full = MEMBER(monster, monster_type, maxhp);
        if (!MEMBER(monster, monster_type, r_idx) || !MEMBER(monster, monster_type, ml)) continue;
        if (!is_shown(y, x) || health <= 0 || full <= 0) continue;
        if (!PLAYER(rage)) game.monster_desc(name, sizeof name, monster, WITH_ARTICLE);
        game.get_alertness_text(monster, sizeof mood, mood, &colour);
        report("creature\t%d\t%d\t%s\t%d\t%s%s%s\n", row_of(y), column_of(x), name, (8 * health + full - 1) / full,
               mood, MEMBER(monster, monster_type, confused) ? ", confused" : "",
               MEMBER(monster, monster_type, stunned) ? ", stunned" : "");
    }
}

static void report_objects(void) {
    for (int index = 1; index < *game.o_max; index++) {
        char *object = ELEMENT(o_list, object_type, index);
        int y = MEMBER(object, object_type, iy), x = MEMBER(object, object_type, ix);
        if (!MEMBER(object, object_type, k_idx) || !MEMBER(object, object_type, marked)) continue;
        if (MEMBER(object, object_type, held_m_idx) || !is_shown(y, x)) continue;
        if (strchr(" .#%:", drawn_at(y, x))) continue; /* buried, or not drawn yet */
        report("object\t%d\t%d\t%s\n", row_of(y), column_of(x), object_name(object));
    }
}

/* A locked door is shown as a plain one, and a secret door as a wall. */
static char *apparent_feature(int y, int x) {
    char *actual = ELEMENT(f_info, feature_type, (*game.cave_feat)[y * CAVE_COLUMNS + x]);
    return ELEMENT(f_info, feature_type, MEMBER(actual, feature_type, mimic));
}

static const char *feature_name(char *feature) { return *game.f_name + MEMBER(feature, feature_type, name); }

static void report_features(void) {
    static const bool is_landmark[256] = {['<'] = 1, ['>'] = 1, ['0'] = 1, ['^'] = 1, ['+'] = 1, [';'] = 1};
    for (int y = PLAYER(wy); y < PLAYER(wy) + MAP_ROWS && y < CAVE_ROWS; y++)
        for (int x = PLAYER(wx); x < PLAYER(wx) + MAP_COLUMNS && x < CAVE_COLUMNS; x++) {
            char drawn = drawn_at(y, x);
            if (!is_landmark[(uint8_t)drawn] || y < 0 || x < 0) continue;
            char *feature = apparent_feature(y, x);
            if (MEMBER(feature, feature_type, d_char) == drawn)
                report("feature\t%d\t%d\t%s\n", row_of(y), column_of(x), feature_name(feature));
        }
}

static void report_map(int y, int x) {
    report("position\t%d\t%d\n", row_of(y), column_of(x));
    if (PLAYER(image)) return report("hallucinating\n");
    report("terrain\t%s\n", flags_at(y, x) & CAVE_HIDDEN ? "open floor" : feature_name(apparent_feature(y, x)));
    report_creatures();
    report_objects();
    report_features();
}

void sight_send(void) {
    int y = PLAYER(py), x = PLAYER(px);
    used = 1;
    report_inventory();
    report_floor_offer();
    /* Between levels the game's memory is ahead of its screen. */
    if (is_on_panel(y, x) && drawn_at(y, x) == '@') report_map(y, x);
    channel_send(packet, used);
}
