#include "runtime/connectors/mysql/statement.h"

#include <string.h>

#include <dflow/strings.h>

#include "runtime/values/scanner.h"

enum { NAME_ROOM = 256 };

/* Tokens. */

typedef struct token {
    char text[NAME_ROOM + DF_PADDING]; /* A word, a name without its quotes, or one other byte. Empty at the end. */
    bool is_quoted;
} token;

typedef struct parser {
    df_scanner in;
    token next;
    int depth; /* Of brackets, in a clause of ALTER TABLE. */
    df_str schema;
    df_watched_table table;
} parser;

static bool scan_text(df_scanner *in, const char *text) {
    size_t size = strlen(text);
    if (df_scan_rest(in).size < size || memcmp(in->next, text, size) != 0) return false;
    in->next += size;
    return true;
}

static void skip_past(df_scanner *in, const char *end) {
    while (!df_scan_ended(in) && !scan_text(in, end)) in->next++;
}

/* What is in a comment for some version counts, since the server takes the mark off one that it did not run. */
static void skip_gaps(df_scanner *in) {
    for (;;) {
        if (scan_text(in, "/*!") || scan_text(in, "/*M!"))
            df_scan_digits(in);
        else if (scan_text(in, "/*"))
            skip_past(in, "*/");
        else if (scan_text(in, "#") || scan_text(in, "-- ") || scan_text(in, "--\t"))
            skip_past(in, "\n");
        else if (!df_scan_ended(in) && df_scan_peek(in) <= ' ')
            in->next++;
        else if (!scan_text(in, "*/") && !scan_text(in, "--\n") && !scan_text(in, "--\r"))
            return;
    }
}

static bool is_in_word(int byte) {
    return df_is_letter(byte) || df_is_digit(byte) || byte == '_' || byte == '$' || byte >= 0x80;
}

static size_t scan_quoted(df_scanner *in, char *text) {
    char quote = *in->next++;
    size_t size = 0;
    while (!df_scan_ended(in) && (!df_scan_byte(in, quote) || df_scan_peek(in) == quote)) {
        if (quote != '`' && df_scan_rest(in).size > 1) df_scan_byte(in, '\\');
        if (size < NAME_ROOM - 1) text[size++] = *in->next;
        in->next++;
    }
    if (size && quote != '\'') return size;
    *text = '\''; /* No string is taken for a name. */
    return 1;
}

static void advance(parser *self) {
    df_scanner *in = &self->in;
    token *next = &self->next;
    skip_gaps(in);
    int first = df_scan_peek(in);
    size_t size = 0;
    next->is_quoted = first == '`' || first == '"' || first == '\'';
    if (next->is_quoted) {
        size = scan_quoted(in, next->text);
    } else if (is_in_word(first)) {
        for (; is_in_word(df_scan_peek(in)); in->next++)
            if (size < NAME_ROOM - 1) next->text[size++] = *in->next;
    } else if (first >= 0) {
        next->text[size++] = *in->next++;
    }
    next->text[size] = '\0';
}

static bool has_ended(const parser *self) { return !*self->next.text; }

static bool is_at(const parser *self, const char *word) {
    return !self->next.is_quoted && strcasecmp(self->next.text, word) == 0;
}

static bool take(parser *self, const char *word) {
    if (!is_at(self, word)) return false;
    advance(self);
    return true;
}

#define TAKE_ANY(self, ...) take_any(self, (const char *const[]){__VA_ARGS__, NULL})

static bool take_any(parser *self, const char *const *words) {
    while (*words && !take(self, *words)) words++;
    return *words;
}

static void skip_condition(parser *self) {
    if (take(self, "IF")) take(self, "NOT"), take(self, "EXISTS");
}

/* Names. */

static df_str text_of(const token *word) { return (df_str){word->text, strlen(word->text)}; }

static bool is_name(df_watched_table table, df_str text, const char *name) {
    return text.size == strlen(name) && (table.ignores_case ? strncasecmp : strncmp)(text.data, name, text.size) == 0;
}

bool df_is_watched_table(df_watched_table table, df_str schema, df_str name) {
    return is_name(table, name, table.name.name) && is_name(table, schema, table.name.schema);
}

static bool is_ascii(const char *text) {
    while (*text && (uint8_t)*text < 0x80) text++;
    return !*text;
}

/* A statement is logged in its client's character set, so a word that is not UTF-8 may be any name that is not ASCII.
 */
static bool may_be(const parser *self, const token *word, const char *name) {
    return is_name(self->table, text_of(word), name) || (!is_ascii(name) && !df_utf8_valid(text_of(word)));
}

/* Takes a name, or any one token. */
static bool take_table(parser *self) {
    df_table_name watched = self->table.name;
    token first = self->next;
    advance(self);
    if (!take(self, "."))
        return may_be(self, &first, watched.name) && is_name(self->table, self->schema, watched.schema);
    bool is_watched = may_be(self, &first, watched.schema) && may_be(self, &self->next, watched.name);
    advance(self);
    return is_watched;
}

static bool mentions_table(parser *self) {
    while (!has_ended(self))
        if (take_table(self)) return true;
    return false;
}

static bool is_read_column(const parser *self) {
    return df_cdc_find_column(self->table.columns, text_of(&self->next)) >= 0;
}

static bool is_at_read_column(parser *self) {
    take(self, "COLUMN");
    skip_condition(self);
    return is_read_column(self);
}

/* Statements. */

#define REPLACED "it was dropped, renamed or replaced"
#define ROWS_MOVED "rows were added or removed without being logged"
#define ROWS_MAY_HAVE_LEFT "rows may have been removed without being logged"
#define COLUMN_CHANGED "a column that the job reads was altered, renamed or dropped"
#define CASCADES "it was given a foreign key whose actions are not logged"
#define NOT_BY_ROW "it was changed while binlog_format was not ROW"

/* Moves on by a token of the clause, and tells whether that has more. */
static bool advance_in_clause(parser *self) {
    if (take(self, "("))
        self->depth++;
    else if (take(self, ")"))
        self->depth--;
    else if (has_ended(self) || (!self->depth && is_at(self, ",")))
        return false;
    else
        advance(self);
    return true;
}

/* New ranges must cover the old ones. New lists need not, and the rows that they leave out are deleted. */
static const char *harm_of_reorganizing(parser *self) {
    for (; !has_ended(self); advance(self))
        if (take(self, "VALUES") && take(self, "IN")) return ROWS_MAY_HAVE_LEFT;
    return NULL;
}

/* The catalog would not show a foreign key that has been dropped again. */
static const char *harm_of_adding(parser *self) {
    bool has_read_column = false;
    while (!take(self, "REFERENCES")) {
        has_read_column |= is_read_column(self);
        if (!advance_in_clause(self)) return NULL;
    }
    do {
        while (take(self, "ON")) {
            bool deletes = take(self, "DELETE") && is_at(self, "CASCADE");
            take(self, "UPDATE");
            if (TAKE_ANY(self, "CASCADE", "SET") && (deletes || has_read_column)) return CASCADES;
        }
    } while (advance_in_clause(self));
    return NULL;
}

/* A generated column may be worked out again from the one that is altered. */
static const char *harm_of_modifying(parser *self) {
    const df_cdc_table *table = self->table.columns;
    if (is_at_read_column(self)) return COLUMN_CHANGED;
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].is_generated) return "a column was altered, and the job reads a generated one";
    return NULL;
}

static const char *harm_of_clause(parser *self) {
    if (take(self, "REORGANIZE")) return harm_of_reorganizing(self);
    if (take(self, "ADD")) return harm_of_adding(self);
    if (TAKE_ANY(self, "TRUNCATE", "EXCHANGE", "DISCARD", "IMPORT")) return ROWS_MOVED;
    if (take(self, "CONVERT")) return take(self, "TO") ? COLUMN_CHANGED : ROWS_MOVED;
    if (TAKE_ANY(self, "MODIFY", "CHANGE")) return harm_of_modifying(self);
    if (take(self, "DROP")) {
        if (take(self, "PARTITION")) return ROWS_MOVED;
        if (TAKE_ANY(self, "INDEX", "KEY", "PRIMARY", "FOREIGN", "CHECK", "CONSTRAINT")) return NULL;
        return is_at_read_column(self) ? COLUMN_CHANGED : NULL;
    }
    if (!take(self, "RENAME") || TAKE_ANY(self, "INDEX", "KEY")) return NULL;
    if (!take(self, "COLUMN")) return REPLACED;
    return is_at_read_column(self) ? COLUMN_CHANGED : NULL;
}

static df_statement judge_alter(parser *self) {
    take(self, "ONLINE");
    bool drops_duplicates = take(self, "IGNORE");
    if (!take(self, "TABLE")) return (df_statement){0};
    skip_condition(self);
    if (!take_table(self)) {
        for (; !has_ended(self); advance(self)) /* It may trade places with a partition of the other. */
            if (take(self, "TABLE") && take_table(self)) return (df_statement){.harm = ROWS_MOVED};
        return (df_statement){0};
    }
    if (take(self, "WAIT")) advance(self);
    take(self, "NOWAIT");
    const char *harm = drops_duplicates ? ROWS_MOVED : NULL;
    while (!harm && !has_ended(self)) {
        harm = harm_of_clause(self);
        while (advance_in_clause(self)) continue;
        take(self, ",");
    }
    return (df_statement){.alters = true, .harm = harm};
}

static df_statement judge_drop(parser *self, bool is_one_name) {
    if (take(self, "INDEX")) return (df_statement){.alters = !is_one_name && mentions_table(self)};
    bool is_schema = TAKE_ANY(self, "DATABASE", "SCHEMA");
    if (!is_schema && !TAKE_ANY(self, "TABLE", "TABLES")) return (df_statement){0};
    skip_condition(self);
    bool is_gone = is_schema     ? may_be(self, &self->next, self->table.name.schema)
                   : is_one_name ? take_table(self)
                                 : mentions_table(self);
    return (df_statement){.harm = is_gone ? REPLACED : NULL};
}

static df_statement judge(parser *self) {
    if (take(self, "BEGIN")) return (df_statement){.begins = true};
    if (take(self, "COMMIT")) return (df_statement){.ends = true};
    if (take(self, "ROLLBACK")) return (df_statement){.undoes = true, .ends = !take(self, "TO")};
    if (take(self, "XA")) return (df_statement){.begins = take(self, "START"), .is_two_phase = true};
    if (take(self, "SET") && take(self, "STATEMENT")) {
        while (!has_ended(self) && !take(self, "FOR")) advance(self);
        return judge(self);
    }
    if (take(self, "ALTER")) return judge_alter(self);
    if (take(self, "DROP")) return judge_drop(self, false);
    if (take(self, "CREATE"))
        return take(self, "OR") && take(self, "REPLACE") ? judge_drop(self, true) : (df_statement){0};
    if (take(self, "RENAME"))
        return (df_statement){.harm = TAKE_ANY(self, "TABLE", "TABLES") && mentions_table(self) ? REPLACED : NULL};
    if (take(self, "TRUNCATE")) return (df_statement){.harm = mentions_table(self) ? "it was truncated" : NULL};
    if (TAKE_ANY(self, "INSERT", "REPLACE")) {
        while (TAKE_ANY(self, "LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "IGNORE", "INTO")) continue;
        return (df_statement){.harm = take_table(self) ? NOT_BY_ROW : NULL};
    }
    bool may_write = TAKE_ANY(self, "UPDATE", "DELETE", "LOAD", "WITH");
    return (df_statement){.harm = may_write && mentions_table(self) ? NOT_BY_ROW : NULL};
}

df_statement df_statement_judge(df_str sql, df_str schema, df_watched_table table) {
    parser self = {df_scan(sql), .schema = schema, .table = table};
    advance(&self);
    return judge(&self);
}
