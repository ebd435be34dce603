/* Digests that show a replay has diverged. They are quick rather than cryptographic: the journal's
 * hash chain is what resists forgery. Journals store them, so they may never change. */
#include <string.h>

#include "adapter.h"

enum { LANES = 4, STRIDE = LANES * 16 };

static inline uint64_t fold(uint64_t a, uint64_t b) {
    unsigned __int128 product = (unsigned __int128)(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xd1b54a32d192ed03);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline void absorb(uint64_t *lanes, const char *stride) {
#pragma GCC unroll 4
    for (int lane = 0; lane < LANES; lane++) {
        uint64_t words[2];
        memcpy(words, stride + lane * sizeof words, sizeof words);
        lanes[lane] = fold(words[0], words[1] ^ lanes[lane]);
    }
}

uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t length) {
    uint64_t lanes[LANES] = {digest, digest + 1, digest + 2, digest + 3};
    size_t whole = length - length % STRIDE;
    char tail[STRIDE] = {0};
    for (size_t at = 0; at < whole; at += STRIDE) absorb(lanes, (const char *)bytes + at);
    memcpy(tail, (const char *)bytes + whole, length - whole);
    absorb(lanes, tail);
    return fold(fold(lanes[0], lanes[1]), fold(lanes[2], lanes[3]) ^ length);
}

uint64_t digest_state(void) {
#define VARIABLE(name) {game.name, sizeof *game.name}
#define ARRAY(name, type, count) {*game.name, (size_t)(count) * game.size_##type}
    const struct {
        const void *start;
        size_t length;
    } regions[] = {
        {game.Rand_state, GENERATOR_WORDS * sizeof *game.Rand_state},
        VARIABLE(Rand_place),
        VARIABLE(Rand_quick),
        VARIABLE(seed_flavor),
        VARIABLE(turn),
        VARIABLE(playerturn),
        VARIABLE(min_depth_counter),
        ARRAY(p_ptr, player_type, 1),
        ARRAY(op_ptr, player_other, 1),
        ARRAY(inventory, object_type, INVENTORY_SLOTS),
        ARRAY(o_list, object_type, *game.o_max),
        ARRAY(mon_list, monster_type, *game.mon_max),
        ARRAY(k_info, object_kind, LIMIT(k_max)),
        ARRAY(a_info, artefact_type, LIMIT(art_max)),
        ARRAY(r_info, monster_race, LIMIT(r_max)),
        ARRAY(l_list, monster_lore, LIMIT(r_max)),
        {*game.cave_info, CAVE_ROWS * CAVE_INFO_COLUMNS * sizeof(uint16_t)},
        {*game.cave_feat, CAVE_ROWS * CAVE_COLUMNS},
        {*game.cave_m_idx, CAVE_ROWS * CAVE_COLUMNS * sizeof(int16_t)},
        {*game.cave_o_idx, CAVE_ROWS * CAVE_COLUMNS * sizeof(int16_t)},
    };
    uint64_t digest = 0;
    for (size_t i = 0; i < sizeof regions / sizeof *regions; i++)
        digest = digest_bytes(digest, regions[i].start, regions[i].length);
    return digest;
}
