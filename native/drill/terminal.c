/* The screen, the keyboard and the prompts. A prompt's kind is known by its function's name. */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "drill.h"

static char pressed;
static int message_column;

int Term_keypress(int key) {
    pressed = (char)key;
    return 0;
}

char inkey(void) {
    angband_term[0]->xtra_hook(1, true);
    inkey_flag = false;
    return pressed;
}

void put(int row, int column, int colour, const char *format, ...) {
    char text[COLUMNS + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, (size_t)(COLUMNS + 1 - column), format, arguments);
    va_end(arguments);
    memcpy(angband_term[0]->scr->vc + row * COLUMNS + column, text, strlen(text));
    memset(angband_term[0]->scr->va + row * COLUMNS + column, colour, strlen(text));
}

void clear_rows(int first, int count) {
    for (int row = first; row < first + count; row++) put(row, 0, WHITE, "%*s", COLUMNS, "");
}

static char take_key_and_clear(void) {
    char key = inkey();
    clear_rows(0, 1);
    message_column = 0;
    return key;
}

char request_command(void) {
    p_ptr->command_cmd = 0;
    inkey_flag = true;
    return (char)(p_ptr->command_cmd = take_key_and_clear());
}

static void msg_flush(void) {
    put(0, message_column, BLUE, "-more-");
    take_key_and_clear();
}

void flush_messages(void) {
    if (message_column) msg_flush();
}

void say(const char *text) {
    if (message_column + (int)strlen(text) > COLUMNS - 8) flush_messages();
    message__ptr[message__next] = (uint16_t)(message__next % 256 * COLUMNS);
    message__count[message__next] = 1;
    strcpy(message__buf + message__ptr[message__next], text);
    message__next = (message__next + 1) % 2048;
    put(0, message_column, WHITE, "%s", text);
    message_column += (int)strlen(text) + 1;
}

bool get_check(const char *question) {
    put(0, 0, WHITE, "%s [y/n]", question);
    return tolower(take_key_and_clear()) == 'y';
}

void askfor_name(char *name, size_t capacity) {
    for (size_t length = 0;;) {
        put(2, 1, WHITE, "Name   %-*s", (int)capacity, name);
        char key = inkey();
        if (key == '\r' || key == '\n') return;
        if (key == '\b' && length) length--;
        else if (isprint(key) && length + 1 < capacity) name[length++] = key;
        name[length] = '\0';
    }
}

/* The chosen slot of the pack, or -1. */
int get_item(const char *question, enum kind kind) {
    wanted_kind = kind;
    p_ptr->get_item_mode = p_ptr->command_wrk = 2;
    put(0, 0, WHITE, "(Inven: ESC) %s", question);
    int slot = take_key_and_clear() - 'a';
    p_ptr->get_item_mode = p_ptr->command_wrk = 0;
    return slot >= 0 && slot < PACK_SLOTS && item_tester_okay(&inventory[slot]) ? slot : -1;
}
