#include "runtime/storage/s3/xml.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_TAG = 64, FIRST_NON_ASCII = 0x80 };

static const struct {
    const char *name;
    char meaning;
} entities[] = {{"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}, {"&apos;", '\''}};

/* Moves `*rest` past the tag, and returns where it starts. */
static const char *pass_tag(df_cursor *rest, const char *opening, const char *name) {
    char tag[LONGEST_TAG];
    size_t size = (size_t)snprintf(tag, sizeof tag, "%s%s>", opening, name);
    const char *found = df_cursor_more(rest) ? memmem(rest->next, (size_t)(rest->end - rest->next), tag, size) : NULL;
    if (found) rest->next = found + size;
    return found;
}

bool df_xml_next(df_cursor *rest, const char *name, df_cursor *inside) {
    if (!pass_tag(rest, "<", name)) return false;
    inside->next = rest->next;
    inside->end = pass_tag(rest, "</", name);
    return inside->end;
}

/* Returns what follows the character. Servers write only ASCII as numbers. */
static const char *read_character(const char *text, char *character) {
    for (size_t i = 0; *text == '&' && i < DF_COUNT(entities); i++) {
        if (strncmp(text, entities[i].name, strlen(entities[i].name)) != 0) continue;
        *character = entities[i].meaning;
        return text + strlen(entities[i].name);
    }
    if (!strncmp(text, "&#", 2)) {
        char *end;
        unsigned long code = text[2] == 'x' ? strtoul(text + 3, &end, 16) : strtoul(text + 2, &end, 10);
        if (*end == ';' && code && code < FIRST_NON_ASCII) {
            *character = (char)code;
            return end + 1;
        }
    }
    *character = *text;
    return text + 1;
}

char *df_xml_text(df_arena *arena, df_cursor xml, const char *name) {
    df_cursor inside;
    if (!df_xml_next(&xml, name, &inside)) return NULL;
    char *text = df_arena_text(arena, inside.next, (size_t)(inside.end - inside.next)), *end = text;
    for (const char *next = text; *next;) next = read_character(next, end++);
    *end = '\0';
    return text;
}
