/* The game's whole file system. It reads its own data from the installation and nothing else, and
 * nothing that it writes reaches a disk: there is no save, score or preference to carry over. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "adapter.h"

static bool locked_down;

void files_lock_down(void) { locked_down = true; }

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool may_read(const char *path) {
    /* After creation the game loads a preference file named after the character, so from the first
     * key on only the files that it loads for every character are there. */
    static const char *const at_start[] = {"./lib/edit/", "./lib/pref/", NULL};
    static const char *const in_play[] = {"./lib/pref/font",     "./lib/pref/flvr-",     "./lib/pref/shades.prf",
                                          "./lib/pref/user.prf", "./lib/pref/races.prf", NULL};
    if (strstr(path, "..")) return false;
    for (const char *const *prefix = locked_down ? in_play : at_start; *prefix; prefix++)
        if (starts_with(path, *prefix)) return true;
    return false;
}

/* While starting, the game compiles its data to files and reads them back. */
static struct {
    char *path;
    int descriptor;
} compiled[64];
static size_t compiled_count;

static int open_compiled(const char *path, bool create) {
    size_t index = 0;
    while (index < compiled_count && strcmp(compiled[index].path, path) != 0) index++;
    if (index == compiled_count) {
        if (!create || index == sizeof compiled / sizeof *compiled) return errno = ENOENT, -1;
        compiled[index].path = strdup(path);
        compiled[index].descriptor = memfd_create("compiled", 0);
        compiled_count++;
    }
    lseek(compiled[index].descriptor, 0, SEEK_SET);
    return dup(compiled[index].descriptor);
}

INTERPOSE int open(const char *path, int flags, ...) {
    bool reading = (flags & O_ACCMODE) == O_RDONLY;
    if (reading && may_read(path)) return openat(AT_FDCWD, path, O_RDONLY);
    if (!locked_down) return open_compiled(path, flags & O_CREAT);
    /* Refusing a save or the death dump would add failure pages, so they are written to /dev/null. */
    if (!reading || strcmp(path, "./lib/apex/scores.raw") == 0) return openat(AT_FDCWD, "/dev/null", O_RDWR);
    return errno = ENOENT, -1;
}

/* The list of kills is shown through a temporary file. In memory, a checkpoint has its own copy. */
static const char scratch_path[] = "scratch";
static char *scratch;
static size_t scratch_length;

INTERPOSE char *tmpnam(char buffer[L_tmpnam]) {
    static char own[L_tmpnam];
    return strcpy(buffer ? buffer : own, scratch_path);
}

INTERPOSE FILE *fopen(const char *path, const char *mode) {
    bool reading = mode[0] == 'r';
    if (strcmp(path, scratch_path) == 0) {
        if (reading) return fmemopen(scratch, scratch_length, "r");
        free(scratch);
        return open_memstream(&scratch, &scratch_length);
    }
    int descriptor = open(path, reading ? O_RDONLY : O_WRONLY | O_CREAT);
    return descriptor < 0 ? NULL : fdopen(descriptor, reading ? "r" : "w");
}

INTERPOSE int remove(const char *path) { return (void)path, 0; }

INTERPOSE int rename(const char *from, const char *to) { return (void)from, (void)to, 0; }
