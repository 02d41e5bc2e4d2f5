/* C's names: making them from the user's, and finding them in what was written. */
#include "compiler/emit_c/writer.h"

#include <string.h>

enum { LONGEST_NAME = 48 };

/* Keywords up to C23, and the macros of the compiler and of the headers that a job includes. */
static const char kept_by_c[] =
    " alignas alignof asm auto bool break case char const constexpr continue default do double else enum extern false"
    " float for goto i386 if inline int linux long nullptr offsetof register restrict return short signed sizeof static"
    " static_assert struct switch thread_local true typedef typeof typeof_unqual union unix unreachable unsigned void"
    " volatile while NULL ";

/* What the emitters write by hand. */
static const char kept_by_emitters[] =
    " argc argv batch buffer chunk codec context count cursor decoder entry fault handling hash host i input job key "
    "layout main"
    " other output pane range record row rows self stage stamp state_arena status subject text ";

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
static bool is_word(char c) { return is_digit(c) || is_upper(c) || (c >= 'a' && c <= 'z') || c == '_'; }

static bool is_listed(const char *list, const char *name) {
    for (const char *at = list; (at = strstr(at, name)); at++)
        if (at[-1] == ' ' && at[strlen(name)] == ' ') return true;
    return false;
}

/* The families of <stdint.h>, such as `INT64_MAX` and `uint8_t`. */
static bool has_kept_ending(const char *name) {
    const char *ending = strrchr(name, '_');
    return ending && is_listed(" _MAX _MIN _WIDTH _C _t ", ending);
}

static bool has_kept_start(const char *name) {
    if (name[0] == '_') return name[1] == '_' || is_upper(name[1]);
    return !name[0] || is_digit(name[0]) || strncmp(name, "df_", 3) == 0 || strncmp(name, "DF_", 3) == 0;
}

/* An identifier like `name` that C does not claim, even with a number added. */
static const char *made_fit(Emitter *out, const char *name) {
    char word[LONGEST_NAME + 1];
    size_t size = 0;
    for (const char *at = name; *at && size < LONGEST_NAME; at++) {
        if (is_word(*at))
            word[size++] = *at;
        else if (size && word[size - 1] != '_' && at[1])
            word[size++] = '_';
    }
    word[size] = '\0';
    if (has_kept_start(word) || is_listed(" _ df DF ", word)) return c_text(out, "x%s", word);
    return c_text(out, "%s%s", word, is_listed(kept_by_c, word) || has_kept_ending(word) ? "_" : "");
}

/* Adds `base` to `taken`, with a number if it is already there or in `avoided`. Each name there keeps the last number
 * that was tried after it. */
static const char *claim(Emitter *out, Table *taken, const Table *avoided, const char *base) {
    unsigned *last = table_find_name(taken, base), first = 1;
    if (!last) last = &first;
    const char *name = base;
    while (table_find_name(taken, name) || table_find_name(avoided, name))
        name = c_text(out, "%s%s%u", base, base[strlen(base) - 1] == '_' ? "" : "_", ++*last);

    unsigned *own = DF_NEW(out->arena, unsigned);
    *own = 1;
    table_add_name(out->arena, taken, name, own);
    return name;
}

static const char *variable_name(Emitter *out, const char *name) {
    const char *fit = made_fit(out, name);
    return is_listed(kept_by_emitters, fit) ? c_text(out, "%s_", fit) : fit;
}

const char *c_member(Emitter *out, Table *taken, const char *name) {
    return claim(out, taken, &(Table){0}, made_fit(out, name));
}

const char *c_name(Emitter *out, const char *role, const char *name) {
    const char *joint = *role && *name && *name != '_' ? "_" : "";
    return claim(out, &out->file_names, &out->local_names,
                 variable_name(out, c_text(out, "%s%s%s", role, joint, name)));
}

const char *c_local(Emitter *out, const char *name) {
    const char *local = claim(out, &out->current->names, &out->file_names, variable_name(out, name));
    if (!table_find_name(&out->local_names, local)) table_add_name(out->arena, &out->local_names, local, out);
    return local;
}

const char *skip_literal(const char *text) {
    const char *at = text + 1;
    while (*at && *at != *text) at += *at == '\\' ? 2 : 1;
    return *at ? at + 1 : at;
}

/* A variable that starts a line is only being set, unless the line goes through it. */
static bool is_read(const char *line, const char *start, const char *end) {
    if (start == line) return *end != '.' && strncmp(end, " = ", 3) != 0;
    bool is_member = start[-1] == '.' || (start[-1] == '>' && start - line > 1 && start[-2] == '-');
    return !is_member && !is_digit(*start);
}

static void collect_line(df_arena *arena, const char *line, const Table *declared, Table *names) {
    for (const char *at = line; *at;) {
        const char *start = at;
        while (is_word(*at)) at++;
        size_t size = (size_t)(at - start);
        if (size) {
            if (is_read(line, start, at) && !table_find(declared, start, size) && !table_find(names, start, size))
                table_add(arena, names, start, size, arena);
        } else if (at[0] == '/' && at[1] == '*') {
            at = strstr(at, "*/") + 2;
        } else {
            at = *at == '"' || *at == '\'' ? skip_literal(at) : at + 1;
        }
    }
}

void collect_mentions(df_arena *arena, const Definition *definition, Table *names) {
    Table declared_on = {0}; /* From a line to the names that it declares. */
    vec_each (variable, definition->variables) {
        Table *declared = table_find(&declared_on, &variable->declaration, sizeof(Line *));
        if (!declared) {
            declared = DF_NEW(arena, Table);
            table_add(arena, &declared_on, &variable->declaration, sizeof(Line *), declared);
        }
        table_add_name(arena, declared, variable->name, arena);
    }
    for (const Line *line = definition->head.next; line; line = line->next) {
        const Table *declared = table_find(&declared_on, &line, sizeof(Line *));
        if (line->text) collect_line(arena, line->text, declared ? declared : &(Table){0}, names);
    }
}
