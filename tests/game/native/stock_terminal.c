/* Gives the stock game, on a real terminal, the clock, process ID and user that the adapter does, and
 * sets the window's title whenever the game is about to wait for a key. */
#include <fcntl.h>
#include <stddef.h>
#include <sys/syscall.h>

long syscall(long number, ...);

long time(long *out) { return out ? *out = 1623758400 : 1623758400; }
int getpid(void) { return 1234; }
void *getpwuid(void) { return NULL; }
int usleep(void) { return 0; }

long read(int descriptor, void *buffer, size_t length) {
    static const char waiting[] = "\033]0;waiting\007";
    if (descriptor == 0 && !(fcntl(0, F_GETFL) & O_NONBLOCK)) syscall(SYS_write, 1, waiting, sizeof waiting - 1);
    return syscall(SYS_read, descriptor, buffer, length);
}
