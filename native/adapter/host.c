/* The machine as the game sees it: one day, one user and one terminal, the same in every process.
 * Headers are left out where a replacement ignores its arguments. */
#include <stdint.h>
#include <unistd.h>

#include "adapter.h"

#define RETURNS(name, value) INTERPOSE intptr_t name(void) { return (intptr_t)(value); }

/* The game gives a present at Christmas and changes its herbs at Easter. */
INTERPOSE int64_t time(int64_t *out) {
    const int64_t plain_day = 1623758400; /* 2021-06-15 12:00 UTC */
    if (out) *out = plain_day;
    return plain_day;
}

INTERPOSE uid_t getuid(void) { return 1000; }
INTERPOSE char *getlogin(void) { return NULL; }
INTERPOSE int setregid(gid_t real, gid_t effective) { return (void)real, (void)effective, 0; }
RETURNS(getpwuid, NULL)
RETURNS(getpwnam, NULL)

/* The first call comes once the terminal exists. The game's own handlers are not installed: they would
 * turn a crash into a save. */
INTERPOSE intptr_t signal(void) {
    static bool attached;
    if (!attached) attached = true, attach();
    return 0;
}

/* Tells a key that quits from a key that crashes. */
INTERPOSE _Noreturn void exit(int status) {
    if (game.p_ptr) channel_send("Q", 1);
    _exit(status);
}

/* Just enough curses for start-up to succeed. The screen is read from the game's own copy. */
extern int LINES __attribute__((weak, visibility("default"))), COLS __attribute__((weak, visibility("default")));
static char window;

INTERPOSE void *initscr(void) {
    LINES = ROWS, COLS = COLUMNS;
    return &window;
}

RETURNS(newwin, &window)
#define IGNORED(name) RETURNS(name, 0)
IGNORED(cbreak) IGNORED(delwin) IGNORED(echo) IGNORED(endwin) IGNORED(has_colors) IGNORED(init_pair)
IGNORED(mvcur) IGNORED(nl) IGNORED(nocbreak) IGNORED(noecho) IGNORED(nonl) IGNORED(raw)
IGNORED(start_color) IGNORED(tcgetattr) IGNORED(tcsetattr) IGNORED(waddch) IGNORED(wattrset)
IGNORED(wclear) IGNORED(wclrtoeol) IGNORED(wmove) IGNORED(wrefresh) IGNORED(wtouchln)
