/* Lets a test read and write the game's memory and call its functions. Linked only into the tests'
 * own copy of the adapter, with --wrap=serve_command. Every answer is a packet tagged `T`. */
#include <string.h>

#include "adapter.h"

void __real_serve_command(const char *packet, size_t length);

void __wrap_serve_command(const char *packet, size_t length) {
    static char answer[4096] = "T";
    static char scratch[1024];
    uint64_t words[8] = {0}, result = 0;
    size_t answered = sizeof result;
    memcpy(words, packet + 1, length - 1 < sizeof words ? length - 1 : sizeof words);
    switch (packet[0]) {
    case 'b': result = game.base; break;
    case 's': result = (uintptr_t)scratch; break;
    case 'r': memcpy(answer + 1, (void *)words[0], answered = words[1]); break;
    case 'w': memcpy((void *)words[0], packet + 9, length - 9); break;
    case 'x':
        result = ((uint64_t(*)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t))words[0])(
            words[1], words[2], words[3], words[4], words[5], words[6]);
        break;
    default: return __real_serve_command(packet, length);
    }
    if (packet[0] != 'r') memcpy(answer + 1, &result, sizeof result);
    channel_send(answer, 1 + answered);
}
