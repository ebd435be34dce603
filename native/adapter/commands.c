/* What the service may ask between keys. None of it changes the game. */
#include <unistd.h>

#include "adapter.h"

void serve_command(const char *packet, size_t length) {
    (void)length;
    switch (packet[0]) {
    case 'O': sight_send(); break;
    case 'C': checkpoint(); break;
    case 'U': _exit(0); /* undo: the checkpoint takes over */
    default: fail("unknown command");
    }
}
