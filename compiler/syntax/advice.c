/* Advice for the mistakes that people bring from SQL, Python, Java and JavaScript. */
#include <string.h>

#include "compiler/base/words.h"
#include "compiler/syntax/mistake.h"

/* Where a mistake stands, each told by a token that would have fitted there. */
#define ANYWHERE TOKEN_FLAWED
#define AFTER_VALUE TOKEN_STAR
#define AFTER_TYPE TOKEN_QUESTION
#define BEFORE_VALUE TOKEN_FRACTION
#define BEFORE_DECLARATION TOKEN_END
#define IN_ASSIGNMENT TOKEN_ADD_TO

typedef struct Habit {
    const char *previous, *found; /* The tokens' text in any case, with alternatives between spaces. NULL for any. */
    TokenKind where;
    const char *hint;
} Habit;

/* The first that fits is given. */
static const Habit habits[] = {
    {NULL, ";", ANYWHERE, "dflow has no semicolons: remove it"},
    {NULL, "&", ANYWHERE, "write `&&` for \"and\""},
    {NULL, "|", ANYWHERE, "write `|>` to pipe, `||` for \"or\", or `T?` for a type that may be null"},
    {NULL, "^", ANYWHERE, "write `pow(x, y)`"},
    {"*", "*", ANYWHERE, "remove one `*`; for a power, write `pow(x, y)`"},
    {"+", "+", ANYWHERE, "write `+` to add or to join strings, and `x += 1` to count"},
    {"<", ">", BEFORE_VALUE, "write `!=` for \"not equal\""},
    {"== !=", "=", ANYWHERE, "write `==` or `!=`: both compare by value"},
    {"(", "*", BEFORE_VALUE, "write `count()` to count rows; the whole row is `it`"},
    {".", ".", ANYWHERE, "write `range(from, to)` for the ints between two"},
    {",", ",", ANYWHERE, "remove the extra comma"},
    {NULL, "and", AFTER_VALUE, "write `&&` for \"and\""},
    {NULL, "or", AFTER_VALUE, "write `||` for \"or\""},
    {"not", NULL, AFTER_VALUE, "write `!` for \"not\""},
    {NULL, "not", AFTER_VALUE, "write `!(x in xs)`"},
    {NULL, "is", AFTER_VALUE, "write `x == null` or `x != null`"},
    {NULL, "like", AFTER_VALUE, "write `contains(s, part)`, `startsWith(s, part)` or `matches(s, pattern)`"},
    {NULL, "between", AFTER_VALUE, "write `low <= x && x <= high`"},
    {NULL, "us ms s m h d sec second seconds min minute minutes hour hours day days", AFTER_VALUE,
     "a duration has no space before its unit, which is one of `us ms s m h d`: `5m`"},
    {"f", "\"", AFTER_VALUE, "a string needs no `f` to hold a value: `\"id ${x}\"`"},
    {"case", NULL, AFTER_VALUE, "write `if c then a else b`"},
    {NULL, "?", AFTER_VALUE, "write `if c then a else b` to choose, or `x ?? d` for a default"},
    {"lambda", NULL, AFTER_VALUE, "a lambda is written `x => e`"},
    {NULL, "->", AFTER_VALUE, "a lambda is written `x => e`"},
    {")", "=>", TOKEN_ARROW, "write `= value` or `{ statements }` after the parameters"},
    {")", "=>", AFTER_VALUE, "a lambda with one parameter has no parentheses: `x => e`"},
    {")", ":", TOKEN_ARROW, "write the result's type after `->`"},
    {NULL, "(", AFTER_VALUE, "only a function's name can be called: write `f(x)` or `x |> f()`, not `x.f()`"},
    {NULL, "[", AFTER_TYPE, "the type of a list is written `list<T>`"},
    {NULL, ">=", TOKEN_COMMA, "put a space between `>` and `=`"},
    {NULL, "if try", BEFORE_VALUE, "put the `if` or `try` expression in parentheses"},
    {NULL, "{", TOKEN_THEN, "as a value, `if` is written `if c then a else b`"},
    {"elif elseif elsif", NULL, IN_ASSIGNMENT, "write `else if`"},
    {"break continue", NULL, IN_ASSIGNMENT, "a loop ends early only by `return`; skip an item with `if`"},
    {NULL, "(", IN_ASSIGNMENT, "only a function's name can be called: write `f(x)` or `x |> f()`, not `x.f()`"},
    {NULL, "!", IN_ASSIGNMENT, "copy the value into a `var`, change that, and assign it back"},
    {"while", NULL, IN_ASSIGNMENT, "the only loop is `for x in xs { }`; `range(from, to)` counts"},
    {NULL, "* / %", IN_ASSIGNMENT, "a statement assigns with `=`, `+=` or `-=`; to give a value, write `return value`"},
    {NULL, "} + - == < > <= >= != && || ??", IN_ASSIGNMENT, "to give a value, write `return value`"},
    {NULL, "def func function fun", BEFORE_DECLARATION, "a function is declared with `fn`"},
    {NULL, "var val const", BEFORE_DECLARATION, "outside a function, name a value with `let`"},
    {NULL, "struct class record interface", BEFORE_DECLARATION, "write `type Name = { field: int }`"},
};

static bool is_among(const char *alternatives, Span token) {
    return words_include(alternatives, span_text(token), token.end - token.start);
}

static bool fits(const Habit *habit, const Mistake *mistake) {
    if (habit->where != ANYWHERE && !mistake->expected[habit->where]) return false;
    if (habit->previous && !is_among(habit->previous, token_span(mistake->tokens, mistake->at - 1))) return false;
    return !habit->found || is_among(habit->found, token_span(mistake->tokens, mistake->at));
}

static bool follows_sql_comment(const Mistake *mistake) {
    for (size_t at = mistake->at; at < mistake->tokens->count; at--) {
        Span token = token_span(mistake->tokens, at);
        if (token_kind(mistake->tokens, at) == TOKEN_MINUS && strncmp(span_text(token), "-- ", 3) == 0) return true;
        if (token_at(mistake->tokens, at)->starts_line) break;
    }
    return false;
}

static const char *advice_on_equals(const Mistake *mistake) {
    const bool *expected = mistake->expected;
    TokenKind keyword = token_kind(mistake->tokens, mistake->at - 2);
    if (!mistake->bracket && keyword == TOKEN_SOURCE) return "a source states its rows' type: `source name: T = ...`";
    if (!mistake->bracket && keyword == TOKEN_PARAM) return "a param states its type: `param name: T = default`";
    if (expected[TOKEN_COLON] && expected[TOKEN_FAT_ARROW])
        return "write `name: value` to name an argument, or `==` to compare";
    if (expected[AFTER_VALUE]) return "write `==` to compare; `=` only gives a name its value";
    return expected[TOKEN_COLON] ? "write `:` after the name" : NULL;
}

static const char *advice_on_missing_colon(const Mistake *mistake) {
    if (mistake->bracket->kind == TOKEN_OPEN_PAREN) return "every parameter states its type: `name: T`";
    return "a field is written `name: value`, or `.name` to copy the row's; a type's field is `name: T`";
}

static const char *advice_from_context(const Mistake *mistake) {
    const bool *expected = mistake->expected;
    TokenKind found = token_kind(mistake->tokens, mistake->at), previous = token_kind(mistake->tokens, mistake->at - 1);
    bool is_comparison = (found >= TOKEN_EQUAL && found <= TOKEN_GREATER_EQUAL) || found == TOKEN_IN;
    bool is_number = found == TOKEN_INTEGER || found == TOKEN_FRACTION;
    if (token_kind(mistake->tokens, mistake->at - 2) == TOKEN_PIPE && expected[TOKEN_OPEN_PAREN])
        return "a call follows `|>`, even with no other argument: `x |> f()`";
    if (expected[TOKEN_ELSE] && !expected[TOKEN_NAME]) return "as a value, `if` needs an `else`";
    if (mistake->ends_early) return NULL;
    if (found == TOKEN_ASSIGN) return advice_on_equals(mistake);
    if (is_comparison && expected[AFTER_VALUE]) return "comparisons do not chain: write `a < b && b < c`";
    if (found >= TOKEN_DOT && found <= TOKEN_PERCENT && expected[TOKEN_PIPE])
        return "`|>` binds loosest of all: put the pipeline in parentheses to use its result";
    if (found == TOKEN_COMMA && previous == TOKEN_INTEGER && !expected[AFTER_VALUE])
        return "a decimal always has 38 digits: write only its scale, as in `decimal(2)`";
    if (found == TOKEN_OPEN_BRACKET && expected[TOKEN_FN] && !expected[TOKEN_LET])
        return "the type of a list is written `list<T>`, and of a map `map<K, V>`";
    if (found == TOKEN_QUESTION && expected[TOKEN_COLON]) return "the `?` follows the type: `name: T?`";
    if (found == TOKEN_QUOTE && expected[TOKEN_SPREAD])
        return "a field's name has no quotes, or backticks if it is odd; a map is written `[\"key\": value]`";
    if (previous == TOKEN_DOT && is_number)
        return "a fraction has digits on both sides of its point: `0.5`; an item of a list is `xs[0]`";
    if (token_is_reserved(found) && expected[TOKEN_NAME] && !expected[TOKEN_FN] && !expected[BEFORE_VALUE])
        return "this word is reserved: choose another name, or put it between backticks";
    if (mistake->bracket && expected[TOKEN_COLON] && !expected[AFTER_VALUE] && !expected[TOKEN_COMMA])
        return advice_on_missing_colon(mistake);
    return NULL;
}

static const char *advice_on_stray_name(const Mistake *mistake) {
    if (!mistake->expected[BEFORE_DECLARATION] || token_kind(mistake->tokens, mistake->at) != TOKEN_NAME) return NULL;
    TokenKind next = token_kind(mistake->tokens, mistake->at + 1);
    if (next == TOKEN_ASSIGN) return "start with `let`, or with `sink` if this writes rows";
    if (next == TOKEN_PIPE || next == TOKEN_OPEN_PAREN) return "give it a name: `sink name = ...` or `let name = ...`";
    return NULL;
}

static const char *find_advice(const Mistake *mistake) {
    if (follows_sql_comment(mistake)) return "a comment starts with `//`, not `--`";
    for (size_t i = 0; i < DF_COUNT(habits) && !mistake->ends_early; i++) {
        if (fits(&habits[i], mistake)) return habits[i].hint;
    }
    if (token_kind(mistake->tokens, mistake->at) == TOKEN_FLAWED) return NULL;
    const char *advice = advice_from_context(mistake);
    return advice ? advice : advice_on_stray_name(mistake);
}

bool mistake_advise(Diag *diag, const Mistake *mistake) {
    const char *advice = find_advice(mistake);
    if (advice) diag_hint(diag, "%s", advice);
    return advice != NULL;
}
