/* The dflow lexer. It cuts a whole file into tokens and needs nothing from the parser. */

#include "compiler/syntax/token.h"

typedef struct Lexer {
    df_arena *arena;
    AstFile *file;
    df_buffer tokens;
    const unsigned char *text, *limit; /* A zero byte stands at `limit`. */
    const unsigned char *line, *start, *cursor, *marker;
    bool line_has_token;
    uint8_t indent;

    bool in_string;
    Vec(uint32_t) holes; /* For each `${` that is open, how many braces are open inside it. */
} Lexer;

static uint32_t offset_of(const Lexer *lexer, const unsigned char *place) { return (uint32_t)(place - lexer->text); }

static Token *last_token(const Lexer *lexer) { return (Token *)(lexer->tokens.data + lexer->tokens.size) - 1; }

static void add(Lexer *lexer, TokenKind kind) {
    ptrdiff_t column = lexer->start - lexer->line;
    if (!lexer->line_has_token) lexer->indent = column < UINT8_MAX ? (uint8_t)column : UINT8_MAX;
    *(Token *)df_buffer_extend(&lexer->tokens, sizeof(Token)) = (Token){
        .start = offset_of(lexer, lexer->start),
        .end = offset_of(lexer, lexer->cursor),
        .kind = kind,
        .indent = lexer->indent,
        .starts_line = !lexer->line_has_token,
    };
    lexer->line_has_token = true;
}

static void add_flaw(Lexer *lexer, Flaw flaw) {
    add(lexer, TOKEN_FLAWED);
    last_token(lexer)->flaw = flaw;
}

static void add_text(Lexer *lexer) {
    if (last_token(lexer)->kind == TOKEN_TEXT)
        last_token(lexer)->end = offset_of(lexer, lexer->cursor);
    else
        add(lexer, TOKEN_TEXT);
}

static bool at_line_end(const Lexer *lexer) { return lexer->cursor == lexer->limit || *lexer->cursor == '\n'; }

/* Editors show a new line after a lone CR, so what follows one would be taken for code. */
static bool stop_at_lone_return(Lexer *lexer) {
    for (const unsigned char *at = lexer->start; at + 1 < lexer->cursor; at++) {
        if (at[0] != '\r' || at[1] == '\r') continue;
        lexer->cursor = at;
        return true;
    }
    return false;
}

/* Otherwise a comment stops short of its line's end only at a byte that is not UTF-8. */
static void add_comment(Lexer *lexer) {
    Flaw flaw = stop_at_lone_return(lexer) ? FLAW_LINE_END : FLAW_ENCODING;
    if (at_line_end(lexer)) {
        uint32_t end = offset_of(lexer, lexer->cursor) - (lexer->cursor[-1] == '\r');
        vec_push(lexer->arena, &lexer->file->comments, (Span){lexer->file->source, offset_of(lexer, lexer->start), end});
        return;
    }
    lexer->start = lexer->cursor++;
    add_flaw(lexer, flaw);
    while (!at_line_end(lexer)) lexer->cursor++;
}

static void add_quote(Lexer *lexer) {
    add(lexer, lexer->in_string ? TOKEN_END_QUOTE : TOKEN_QUOTE);
    lexer->in_string = !lexer->in_string;
}

/* The next line is read as code, however many strings were open. */
static void abandon_string(Lexer *lexer) {
    lexer->cursor = lexer->start;
    add_flaw(lexer, FLAW_OPEN_STRING);
    lexer->in_string = false;
    lexer->holes.count = 0;
}

static void open_hole(Lexer *lexer) {
    add(lexer, TOKEN_HOLE);
    vec_push(lexer->arena, &lexer->holes, 0);
    lexer->in_string = false;
}

static void open_brace(Lexer *lexer) {
    add(lexer, TOKEN_OPEN_BRACE);
    if (lexer->holes.count) lexer->holes.items[lexer->holes.count - 1]++;
}

static void close_brace(Lexer *lexer) {
    add(lexer, TOKEN_CLOSE_BRACE);
    if (lexer->holes.count && lexer->holes.items[lexer->holes.count - 1]-- == 0) {
        lexer->holes.count--;
        lexer->in_string = true;
    }
}

static void start_line(Lexer *lexer) {
    lexer->line = lexer->cursor;
    lexer->line_has_token = false;
}

/*!re2c
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = "lexer->cursor";
    re2c:define:YYLIMIT = "lexer->limit";
    re2c:define:YYMARKER = "lexer->marker";
    re2c:yyfill:enable = 0;
    re2c:eof = 0;
    re2c:encoding:utf8 = 1;
    re2c:encoding-policy = fail;

    char     = [\x00-\uD7FF\uE000-\U0010FFFF] \ [\n];
    word     = [A-Za-z_] [A-Za-z0-9_]*;
    integer  = [0-9]+ ("_" [0-9]+)*;
    exponent = [eE] [+-]? [0-9]+;
    fraction = integer ("." integer exponent? | exponent);
    unit     = "us" | "ms" | "s" | "m" | "h" | "d";
    date     = [0-9]{4} "-" [0-9]{2} "-" [0-9]{2};
    time     = [0-9]{2} ":" [0-9]{2} ":" [0-9]{2} ("." [0-9]{1,6})?;
    offset   = "Z" | [+-] [0-9]{2} ":" [0-9]{2};
    escape   = "\\" (["\\$nrt0] | "u{" [0-9A-Fa-f]{1,6} "}");
    fenced   = (char \ ["] | ["]+ (char \ ["#]))*; // Holds no `"#` and does not end in a quote.
    starless = char \ [*] | "\n";
    curly    = [\u2018\u2019\u201C\u201D];
*/

static void lex_in_string(Lexer *lexer) {
    /*!re2c
        ["]                             { return add_quote(lexer); }
        "${"                            { return open_hole(lexer); }
        (char \ ["\\$] | escape)+ | "$" { return add_text(lexer); }
        "\\" char?                      { return add_flaw(lexer, FLAW_ESCAPE); }
        "\n"                            { return abandon_string(lexer); }
        $                               { return abandon_string(lexer); }
        *                               { return add_flaw(lexer, FLAW_ENCODING); }
    */
}

static void lex_in_code(Lexer *lexer) {
    /*!re2c
        [ \t\r]+     { return; }
        "\n"         { return start_line(lexer); }
        "//" char*   { return add_comment(lexer); }
        $            { return; }

        "as"         { return add(lexer, TOKEN_AS); }
        "else"       { return add(lexer, TOKEN_ELSE); }
        "emit"       { return add(lexer, TOKEN_EMIT); }
        "false"      { return add(lexer, TOKEN_FALSE); }
        "fn"         { return add(lexer, TOKEN_FN); }
        "for"        { return add(lexer, TOKEN_FOR); }
        "if"         { return add(lexer, TOKEN_IF); }
        "in"         { return add(lexer, TOKEN_IN); }
        "let"        { return add(lexer, TOKEN_LET); }
        "null"       { return add(lexer, TOKEN_NULL); }
        "return"     { return add(lexer, TOKEN_RETURN); }
        "then"       { return add(lexer, TOKEN_THEN); }
        "true"       { return add(lexer, TOKEN_TRUE); }
        "try"        { return add(lexer, TOKEN_TRY); }
        "var"        { return add(lexer, TOKEN_VAR); }

        "advance"    { return add(lexer, TOKEN_ADVANCE); }
        "aggregator" { return add(lexer, TOKEN_AGGREGATOR); }
        "assert"     { return add(lexer, TOKEN_ASSERT); }
        "const"      { return add(lexer, TOKEN_CONST); }
        "empty"      { return add(lexer, TOKEN_EMPTY); }
        "expect"     { return add(lexer, TOKEN_EXPECT); }
        "extern"     { return add(lexer, TOKEN_EXTERN); }
        "finish"     { return add(lexer, TOKEN_FINISH); }
        "restart"    { return add(lexer, TOKEN_RESTART); }
        "from"       { return add(lexer, TOKEN_FROM); }
        "given"      { return add(lexer, TOKEN_GIVEN); }
        "import"     { return add(lexer, TOKEN_IMPORT); }
        "job"        { return add(lexer, TOKEN_JOB); }
        "on"         { return add(lexer, TOKEN_ON); }
        "operator"   { return add(lexer, TOKEN_OPERATOR); }
        "param"      { return add(lexer, TOKEN_PARAM); }
        "result"     { return add(lexer, TOKEN_RESULT); }
        "sink"       { return add(lexer, TOKEN_SINK); }
        "source"     { return add(lexer, TOKEN_SOURCE); }
        "state"      { return add(lexer, TOKEN_STATE); }
        "test"       { return add(lexer, TOKEN_TEST); }
        "ttl"        { return add(lexer, TOKEN_TTL); }
        "type"       { return add(lexer, TOKEN_TYPE); }

        word | "`" (char \ [`\x00])+ "`"    { return add(lexer, TOKEN_NAME); }
        "`" "`"?                            { return add_flaw(lexer, FLAW_OPEN_NAME); }

        // A number swallows the letters after it. Otherwise `5min` would read as `5m in`.
        integer                             { return add(lexer, TOKEN_INTEGER); }
        fraction                            { return add(lexer, TOKEN_FRACTION); }
        integer unit                        { return add(lexer, TOKEN_DURATION); }
        (integer | fraction) [mshdwyu] [A-Za-z0-9_]* { return add_flaw(lexer, FLAW_DURATION); }
        (integer | fraction) word           { return add_flaw(lexer, FLAW_NUMBER); }

        "@" word                            { return add(lexer, TOKEN_ATTRIBUTE); }
        "@" date ("T" time offset)?         { return add(lexer, TOKEN_TIMESTAMP); }
        "@" (date (word | [0-9]))?          { return add_flaw(lexer, FLAW_TIMESTAMP); }

        "r" ["] (char \ ["])* ["]           { return add(lexer, TOKEN_RAW_STRING); }
        "r#" ["] fenced ["]+ "#"            { return add(lexer, TOKEN_RAW_STRING); }
        "r" ["] (char \ ["])*               { return add_flaw(lexer, FLAW_OPEN_RAW_STRING); }
        "r" "#"+ ["] fenced ["]*            { return add_flaw(lexer, FLAW_OPEN_RAW_STRING); }
        ["]                                 { return add_quote(lexer); }

        "{"   { return open_brace(lexer); }
        "}"   { return close_brace(lexer); }
        "("   { return add(lexer, TOKEN_OPEN_PAREN); }
        ")"   { return add(lexer, TOKEN_CLOSE_PAREN); }
        "["   { return add(lexer, TOKEN_OPEN_BRACKET); }
        "]"   { return add(lexer, TOKEN_CLOSE_BRACKET); }
        ","   { return add(lexer, TOKEN_COMMA); }
        ":"   { return add(lexer, TOKEN_COLON); }
        "."   { return add(lexer, TOKEN_DOT); }
        "?."  { return add(lexer, TOKEN_MAYBE_DOT); }
        "..." { return add(lexer, TOKEN_SPREAD); }
        "?"   { return add(lexer, TOKEN_QUESTION); }
        "??"  { return add(lexer, TOKEN_COALESCE); }
        "!"   { return add(lexer, TOKEN_BANG); }
        "|>"  { return add(lexer, TOKEN_PIPE); }
        "||"  { return add(lexer, TOKEN_OR); }
        "&&"  { return add(lexer, TOKEN_AND); }
        "=="  { return add(lexer, TOKEN_EQUAL); }
        "!="  { return add(lexer, TOKEN_NOT_EQUAL); }
        "<"   { return add(lexer, TOKEN_LESS); }
        "<="  { return add(lexer, TOKEN_LESS_EQUAL); }
        ">"   { return add(lexer, TOKEN_GREATER); }
        ">="  { return add(lexer, TOKEN_GREATER_EQUAL); }
        "+"   { return add(lexer, TOKEN_PLUS); }
        "-"   { return add(lexer, TOKEN_MINUS); }
        "*"   { return add(lexer, TOKEN_STAR); }
        "/"   { return add(lexer, TOKEN_SLASH); }
        "%"   { return add(lexer, TOKEN_PERCENT); }
        "="   { return add(lexer, TOKEN_ASSIGN); }
        "+="  { return add(lexer, TOKEN_ADD_TO); }
        "-="  { return add(lexer, TOKEN_TAKE_FROM); }
        "->"  { return add(lexer, TOKEN_ARROW); }
        "=>"  { return add(lexer, TOKEN_FAT_ARROW); }

        // Other languages' comments and strings are taken whole, so that what they hold is not read as code.
        "#" char* | "/*" (starless | "*"+ (starless \ [/]))* ("*"+ "/")?    { return add_flaw(lexer, FLAW_COMMENT); }
        "'" (char \ ['])* "'" | curly (char \ curly)* curly?                { return add_flaw(lexer, FLAW_QUOTES); }

        char  { return add_flaw(lexer, FLAW_CHARACTER); }
        *     { return add_flaw(lexer, FLAW_ENCODING); }
    */
}

Tokens lex_file(df_arena *arena, AstFile *file) {
    const unsigned char *text = (const unsigned char *)file->source->text;
    Lexer lexer = {.arena = arena, .file = file, .text = text, .limit = text + file->source->size};
    lexer.line = lexer.start = lexer.cursor = text;
    for (; lexer.cursor < lexer.limit || lexer.in_string; lexer.start = lexer.cursor) {
        if (lexer.in_string)
            lex_in_string(&lexer);
        else
            lex_in_code(&lexer);
    }
    add(&lexer, TOKEN_END);
    return (Tokens){file->source, (Token *)lexer.tokens.data, lexer.tokens.size / sizeof(Token), lexer.tokens};
}
