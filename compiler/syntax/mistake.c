#include "compiler/syntax/mistake.h"

#include <utf8proc.h>

enum { LONGEST_QUOTATION = 40 };

static const struct {
    const char *message, *hint;
} flaws[] = {
    [FLAW_ENCODING] = {"this is not valid UTF-8", "save the file as UTF-8"},
    [FLAW_LINE_END] = {"a carriage return alone does not end a comment", "save the file with LF or CRLF line ends"},
    [FLAW_COMMENT] = {"this is not a dflow comment", "a comment starts with `//` and runs to the end of the line"},
    [FLAW_QUOTES] = {"these quotes do not make a string", "write a string in straight double quotes: `\"text\"`"},
    [FLAW_OPEN_STRING] = {"this string is never closed", "end it with `\"` on the same line; `\\n` is a line break"},
    [FLAW_OPEN_RAW_STRING] = {"this raw string is never closed", "write `r\"text\"` or `r#\"text\"#`, on one line"},
    [FLAW_OPEN_NAME] = {"this quoted name is empty or never closed", "put the name between backticks, on one line"},
    [FLAW_ESCAPE] = {"this is not an escape", "the escapes are `\\\" \\\\ \\$ \\n \\r \\t \\0 \\u{1F600}`; a raw "
                                              "string such as `r\"\\d+\"` keeps its backslashes"},
    [FLAW_NUMBER] = {"this is not a number", "write numbers as `1_000`, `2.5` or `1e6`; a name that starts with a "
                                             "digit goes between backticks"},
    [FLAW_DURATION] = {"this is not a duration", "write a whole number and one of `us ms s m h d`: `90m`, `1h + 30m`"},
    [FLAW_TIMESTAMP] = {"this is not a timestamp", "write `@2026-01-01`, or `@2026-01-01T00:00:10Z` with seconds and "
                                                   "with `Z` or an offset"},
};

static void report_character(Diags *diags, const Mistake *mistake) {
    Span span = token_span(mistake->tokens, mistake->at);
    utf8proc_int32_t code;
    utf8proc_iterate((const uint8_t *)span_text(span), span.end - span.start, &code);
    Diag *diag = code > ' ' && code <= '~' ? diag_report(diags, RULE_SYNTAX, span, "unexpected `%c`", code)
                                           : diag_report(diags, RULE_SYNTAX, span, "unexpected character U+%04X", code);
    if (mistake_advise(diag, mistake)) return;
    utf8proc_category_t category = utf8proc_category(code);
    bool is_letter = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
    if (code == 0)
        diag_hint(diag, "if the file is UTF-16, save it as UTF-8");
    else
        diag_hint(diag, is_letter ? "put a name with such letters between backticks" : "remove it");
}

/* From the quote that opens the last string on the line. */
static Span open_string(const Tokens *tokens, size_t end) {
    size_t at = end - 1;
    for (int inner = 0; token_kind(tokens, at) != TOKEN_QUOTE || inner > 0; at--) {
        inner += (token_kind(tokens, at) == TOKEN_END_QUOTE) - (token_kind(tokens, at) == TOKEN_QUOTE);
    }
    return span_join(token_span(tokens, at), token_span(tokens, end));
}

static void report_flaw(Diags *diags, const Mistake *mistake) {
    Flaw flaw = token_at(mistake->tokens, mistake->at)->flaw;
    if (flaw == FLAW_CHARACTER) return report_character(diags, mistake);
    Span span = (flaw == FLAW_OPEN_STRING ? open_string : token_span)(mistake->tokens, mistake->at);
    diag_hint(diag_report(diags, RULE_SYNTAX, span, "%s", flaws[flaw].message), "%s", flaws[flaw].hint);
}

/* The construct that could have begun here, told by a token that only it can begin with. NULL if there is none. */
static const char *expected_construct(const bool *expected) {
    if (expected[TOKEN_FRACTION]) return "an expression";
    if (expected[TOKEN_VAR]) return expected[TOKEN_THEN] ? "a field name" : "a statement";
    if (expected[TOKEN_NAME]) return expected[TOKEN_FN] ? "a type" : "a name";
    if (expected[TOKEN_END]) return "a declaration";
    if (expected[TOKEN_STATE]) return "`state`, `on`, `result`, `empty`";
    if (expected[TOKEN_GIVEN]) return "`given`, `expect`, `assert`, `advance`, `restart`, `finish`";
    if (expected[TOKEN_QUOTE]) return "a string";
    if (expected[TOKEN_INTEGER]) return "a number of digits";
    return NULL;
}

/* Listing every token that could go on with what is already whole would bury the one that is missing. */
static bool is_worth_listing(const bool *expected, TokenKind kind) {
    bool after_value = expected[TOKEN_AS] && !expected[TOKEN_FRACTION], after_type = expected[TOKEN_QUESTION];
    if (!expected[kind]) return false;
    if (token_closes(kind) || kind == TOKEN_COMMA) return true;
    if (expected[TOKEN_NAME] || expected[TOKEN_END]) return false;
    switch (kind) {
    case TOKEN_OPEN_PAREN: return !after_value && !after_type;
    case TOKEN_GREATER:
    case TOKEN_IN: return !after_value;
    case TOKEN_COLON: return !after_value || !expected[TOKEN_COMMA];
    default: return true;
    }
}

static const char *describe_expected(df_arena *arena, const bool *expected) {
    static const TokenKind listed[] = {
        TOKEN_COLON,         TOKEN_ASSIGN,      TOKEN_ARROW, TOKEN_OPEN_PAREN, TOKEN_OPEN_BRACE, TOKEN_THEN,
        TOKEN_ELSE,          TOKEN_IN,          TOKEN_FN,    TOKEN_COMMA,      TOKEN_GREATER,    TOKEN_CLOSE_PAREN,
        TOKEN_CLOSE_BRACKET, TOKEN_CLOSE_BRACE,
    };
    Vec(const char *) choices = {0};
    if (expected[TOKEN_PIPE]) vec_push(arena, &choices, expected[TOKEN_AS] ? "an operator" : "`|>`");
    if (expected_construct(expected)) vec_push(arena, &choices, expected_construct(expected));
    for (size_t i = 0; i < DF_COUNT(listed); i++) {
        if (is_worth_listing(expected, listed[i]))
            vec_push(arena, &choices, df_arena_printf(arena, "`%s`", token_spelling(listed[i])));
    }
    const char *text = choices.count ? choices.items[0] : expected[TOKEN_FAT_ARROW] ? "`=>`" : "a declaration";
    for (size_t i = 1; i < choices.count; i++) {
        text = df_arena_printf(arena, "%s%s%s", text, i + 1 == choices.count ? " or " : ", ", choices.items[i]);
    }
    return text;
}

static const char *describe_found(df_arena *arena, const Mistake *mistake) {
    TokenKind kind = token_kind(mistake->tokens, mistake->at);
    if (kind == TOKEN_END) return "the end of the file";
    if (mistake->ends_early) return "the next declaration";
    if (kind == TOKEN_QUOTE || kind == TOKEN_RAW_STRING) return "a string";
    Span span = token_span(mistake->tokens, mistake->at);
    int size = (int)(span.end - span.start);
    if (size > LONGEST_QUOTATION) return kind == TOKEN_NAME ? "a name" : "a literal";
    return df_arena_printf(arena, span_text(span)[0] == '`' ? "%.*s" : "`%.*s`", size, span_text(span));
}

static Span bracket_span(const Mistake *mistake) {
    return (Span){mistake->tokens->source, mistake->bracket->start, mistake->bracket->end};
}

static Span after_previous(const Mistake *mistake) { return span_after(token_span(mistake->tokens, mistake->at - 1)); }

static void report_unclosed(Diags *diags, const Mistake *mistake) {
    Span span = bracket_span(mistake), end = after_previous(mistake);
    Diag *diag =
        diag_report(diags, RULE_SYNTAX, span, "this `%s` is never closed", token_spelling(mistake->bracket->kind));
    if (span_line(end) != span_line(span)) diag_note(diag, end, "the declaration ends here");
    diag_hint(diag, "add the missing `%s`", token_spelling(token_closer(mistake->bracket)));
}

static void advise_on_brackets(Diag *diag, const Mistake *mistake) {
    TokenKind found = token_kind(mistake->tokens, mistake->at);
    if (!mistake->bracket) return diag_hint(diag, "this `%s` closes nothing: remove it", token_spelling(found));
    diag_note(diag, bracket_span(mistake), "this `%s` is still open", token_spelling(mistake->bracket->kind));
    diag_hint(diag, "close it with `%s`", token_spelling(token_closer(mistake->bracket)));
}

static void advise_on_declaration(Diag *diag, const Mistake *mistake) {
    df_nearest nearest = df_nearest_to(span_text(diag->span), diag->span.end - diag->span.start);
    for (TokenKind kind = TOKEN_AS; kind < TOKEN_NAME; kind++) {
        if (mistake->expected[kind]) df_nearest_offer_text(&nearest, token_spelling(kind));
    }
    if (!diag_hint_nearest(diag, &nearest))
        diag_hint(diag, "a declaration starts with `let`, `source`, `sink`, `type`, `fn`, `param`, `import`, `job`, "
                        "`test`, `aggregator`, `operator` or `extern`");
}

static void advise(Diag *diag, const Mistake *mistake, const char *expected) {
    TokenKind found = mistake->ends_early ? TOKEN_END : token_kind(mistake->tokens, mistake->at);
    if (token_closes(found) && (!mistake->bracket || token_closer(mistake->bracket) != found))
        return advise_on_brackets(diag, mistake);
    if (mistake_advise(diag, mistake)) return;
    if (found == TOKEN_END || token_closes(found))
        diag_hint(diag, "add %s", expected);
    else if (mistake->expected[TOKEN_END])
        advise_on_declaration(diag, mistake);
    else if (mistake->expected[TOKEN_COMMA])
        diag_hint(diag, "is a `,` missing before it?");
    else
        diag_hint(diag, mistake->expected[TOKEN_FRACTION] ? "remove it, or put %s before it" : "write %s here",
                  expected);
}

void mistake_report(Diags *diags, const Mistake *mistake) {
    if (mistake->ends_early && mistake->bracket) return report_unclosed(diags, mistake);
    if (!mistake->ends_early && token_kind(mistake->tokens, mistake->at) == TOKEN_FLAWED)
        return report_flaw(diags, mistake);
    Span span = mistake->ends_early ? after_previous(mistake) : token_span(mistake->tokens, mistake->at);
    const char *expected = describe_expected(diags->arena, mistake->expected);
    const char *found = describe_found(diags->arena, mistake);
    advise(diag_report(diags, RULE_SYNTAX, span, "expected %s, found %s", expected, found), mistake, expected);
}
