/* The dflow grammar: LALR(1) with no conflicts, no precedence declarations, no significant line breaks and no feedback
 * to the lexer.
 *
 * Nothing needs a terminator because every declaration, member and statement starts with a word or an attribute, and
 * the only words that can continue a finished expression (`as`, `in`) are reserved.
 *
 * For the same reason there is no token for an `error` rule to recover at. compiler/syntax/parse.c pushes the tokens,
 * and after a mistake starts afresh where the layout of the text says that the next declaration begins. */

%require "3.8"
%define api.pure full
%define api.push-pull push
%define api.token.prefix {TOKEN_}
%define api.token.raw
%define api.value.type union
%define api.location.type {Span}
%define parse.error custom
%define parse.lac full
%locations
%expect 0
%parse-param {Builder *b}

%code requires {
#include "compiler/syntax/ast.h"

typedef struct Builder Builder;
}

%code {
#include "compiler/base/limits.h"
#include "compiler/syntax/builder.h"

/* Each `else if` of a ladder keeps five symbols on the stack. */
#define YYMAXDEPTH (6 * LIMIT_TREE_DEPTH)

#define YYLLOC_DEFAULT(span, symbols, count) \
    ((span) = (count) ? span_join(YYRHSLOC(symbols, 1), YYRHSLOC(symbols, count)) : span_after(YYRHSLOC(symbols, 0)))

#define NONE(list) ((list) = (__typeof__(list)){0})
#define APPEND(list, before, ...) ((list) = (before), vec_push(b->arena, &(list), __VA_ARGS__))
#define ONE(list, ...) APPEND(list, (__typeof__(list)){0}, __VA_ARGS__)

#define EXPR(kind_, span_, ...) build_expr(b, (AstExpr){.kind = kind_, .span = span_, __VA_ARGS__})
#define BINARY(kind, span, left, operator, right) EXPR(kind, span, .binary = {left, right, operator})
#define TYPE(kind_, span_, ...) build_type(b, (AstType){.kind = AST_TYPE_##kind_, .span = span_, __VA_ARGS__})
#define STATEMENT(kind_, span_, ...) \
    build_statement(b, (AstStatement){.kind = AST_STATEMENT_##kind_, .span = span_, __VA_ARGS__})
#define MEMBER(kind_, span_, ...) build_member(b, (AstMember){.kind = AST_MEMBER_##kind_, .span = span_, __VA_ARGS__})
#define DECLARE(kind_, ...) build_declaration(b, (AstDeclaration){.kind = kind_, __VA_ARGS__})

/* Called only when the stack is full. */
static void yyerror(const Span *span, Builder *b, const char *message) {
    (void)message;
    build_refuse_long_chain(b, *span);
}
}

/* compiler/syntax/token.h tests for ranges of these. */
%token END 0 "end of file"
%token INTEGER "integer" FRACTION "fraction" DURATION "duration" TIMESTAMP "timestamp" ATTRIBUTE "attribute"
%token RAW_STRING "raw string" QUOTE "string" TEXT "text" END_QUOTE "end of string"
%token OPEN_PAREN "(" OPEN_BRACKET "[" OPEN_BRACE "{" HOLE "${" CLOSE_PAREN ")" CLOSE_BRACKET "]" CLOSE_BRACE "}"
%token COMMA "," COLON ":" DOT "." MAYBE_DOT "?." SPREAD "..." QUESTION "?" COALESCE "??" BANG "!"
%token PIPE "|>" OR "||" AND "&&" EQUAL "==" NOT_EQUAL "!=" LESS "<" LESS_EQUAL "<=" GREATER ">" GREATER_EQUAL ">="
%token PLUS "+" MINUS "-" STAR "*" SLASH "/" PERCENT "%"
%token ASSIGN "=" ADD_TO "+=" TAKE_FROM "-=" ARROW "->" FAT_ARROW "=>"

/* Reserved. */
%token AS "as" ELSE "else" EMIT "emit" FALSE "false" FN "fn" FOR "for" IF "if" IN "in" LET "let" NULL "null"
%token RETURN "return" THEN "then" TRUE "true" TRY "try" VAR "var"

/* Contextual: also usable as any name. */
%token ADVANCE "advance" AGGREGATOR "aggregator" ASSERT "assert" CONST "const" EMPTY "empty" EXPECT "expect"
%token EXTERN "extern" FINISH "finish" FROM "from" GIVEN "given" IMPORT "import" JOB "job" ON "on"
%token RESTART "restart"
%token OPERATOR "operator" PARAM "param" RESULT "result" SINK "sink" SOURCE "source" STATE "state" TEST "test"
%token TTL "ttl" TYPE "type"

%token NAME "name" FLAWED "flawed text"

%type <AstAttributes> attributes
%type <AstDeclaration *> declaration signature
%type <AstFields> generics.opt generics field_types field_type_list
%type <AstField> generic field_type
%type <AstParameters> parameters parameter_list
%type <AstParameter> parameter
%type <AstMembers> members steps
%type <const AstMember *> member step
%type <AstBlock *> block statements
%type <const AstStatement *> statement if_statement
%type <const AstType *> type value_type plain_type cast_type annotation.opt returns.opt
%type <AstTypes> types type_list
%type <const AstExpr *> expr pipeline choice disjunction conjunction comparison fallback attempt sum product cast prefix
%type <const AstExpr *> postfix primary call record path literal string place initial.opt ttl.opt
%type <AstExprs> items pairs pieces
%type <AstExprKind> comparator
%type <AstEntries> arguments argument_list entries
%type <AstEntry> argument entry
%type <AstNames> lambda_head names
%type <AstName> name word plain_text origin.opt

%%

file: %empty | file attributes declaration { build_add_declaration(b, $2, $3, @3); };

attributes:
  %empty                                  { NONE($$); }
| attributes ATTRIBUTE "(" arguments ")"  { APPEND($$, $1, (AstAttribute){build_name(b, @2), span_join(@2, @5), $4}); }
;

declaration:
  "import" plain_text                     { $$ = DECLARE(AST_IMPORT, .text = $2); }
| "param" name ":" type initial.opt       { $$ = DECLARE(AST_PARAM, .name = $2, .type = $4, .value = $5); }
| "type" name generics.opt "=" type       { $$ = DECLARE(AST_ALIAS, .name = $2, .generics = $3, .type = $5); }
| "let" name annotation.opt "=" expr      { $$ = DECLARE(AST_LET, .name = $2, .type = $3, .value = $5); }
| "source" name ":" type "=" expr         { $$ = DECLARE(AST_SOURCE, .name = $2, .type = $4, .value = $6); }
| "sink" name "=" expr                    { $$ = DECLARE(AST_SINK, .name = $2, .value = $4); }
| "fn" signature "=" expr                 { $$ = $2; $$->value = $4; }
| "fn" signature block                    { $$ = $2; $$->body = $3; }
| "extern" "fn" signature origin.opt      { $$ = $3; $$->kind = AST_EXTERN; $$->text = $4; }
| "aggregator" signature "{" members "}"  { $$ = $2; $$->kind = AST_AGGREGATOR; $$->members = $4; }
| "operator" signature "{" members "}"    { $$ = $2; $$->kind = AST_OPERATOR; $$->members = $4; }
| "job" record                            { $$ = DECLARE(AST_JOB, .value = $2); }
| "test" plain_text "{" steps "}"         { $$ = DECLARE(AST_TEST, .text = $2, .members = $4); }
;

signature:
  name generics.opt "(" parameters ")" returns.opt
    { $$ = DECLARE(AST_FUNCTION, .name = $1, .generics = $2, .parameters = $4, .type = $6); }
;
generics.opt:   %empty { NONE($$); } | "<" generics comma.opt ">" { $$ = $2; };
generics:       generic { ONE($$, $1); } | generics "," generic { APPEND($$, $1, $3); };
generic:        name annotation.opt { $$ = (AstField){$1, $2}; };
parameters:     %empty { NONE($$); } | parameter_list comma.opt;
parameter_list: parameter { ONE($$, $1); } | parameter_list "," parameter { APPEND($$, $1, $3); };
parameter:
  name ":" type initial.opt          { $$ = (AstParameter){$1, $3, $4, .is_const = false}; }
| "const" name ":" type initial.opt  { $$ = (AstParameter){$2, $4, $5, .is_const = true}; }
;
returns.opt:    %empty { $$ = NULL; } | "->" type { $$ = $2; };
annotation.opt: %empty { $$ = NULL; } | ":" type { $$ = $2; };
initial.opt:    %empty { $$ = NULL; } | "=" expr { $$ = $2; };
origin.opt:     %empty { NONE($$); } | "from" plain_text { $$ = $2; };
comma.opt:      %empty | ",";
plain_text:     string { $$ = build_plain_text(b, $1); };

/* Which members an aggregator or an operator may have is the checker's business. */
members: %empty { NONE($$); } | members member { APPEND($$, $1, *$2); };
member:
  "state" name annotation.opt ttl.opt "=" expr { $$ = MEMBER(STATE, @$, .name = $2, .type = $3, .ttl = $4, .value = $6); }
| "on" name block                              { $$ = MEMBER(HANDLER, @$, .name = $2, .body = $3); }
| "on" name "(" name ")" block                 { $$ = MEMBER(HANDLER, @$, .name = $2, .parameter = $4, .body = $6); }
| "result" expr                                { $$ = MEMBER(RESULT, @$, .value = $2); }
| "empty" expr                                 { $$ = MEMBER(EMPTY, @$, .value = $2); }
;
ttl.opt: %empty { $$ = NULL; } | "ttl" expr { $$ = $2; };

steps: %empty { NONE($$); } | steps step { APPEND($$, $1, *$2); };
step:
  "given" name "=" expr   { $$ = MEMBER(GIVEN, @$, .name = $2, .value = $4); }
| "expect" name "=" expr  { $$ = MEMBER(EXPECT, @$, .name = $2, .value = $4); }
| "assert" expr           { $$ = MEMBER(ASSERT, @$, .value = $2); }
| "advance" expr          { $$ = MEMBER(ADVANCE, @$, .value = $2); }
| "restart"               { $$ = MEMBER(RESTART, @$); }
| "finish"                { $$ = MEMBER(FINISH, @$); }
;

/* Statements. None may start with `(`, `[`, `.`, `-` or `!`, which would continue the one before. */

block:
  "{" statements "}"           { $$ = $2; $$->span = @$; }
| "{" statements "return" "}"  { $$ = build_block(b, $2, STATEMENT(RETURN, @3)); $$->span = @$; }
;
statements: %empty { $$ = DF_NEW(b->arena, AstBlock); } | statements statement { $$ = build_block(b, $1, $2); };
statement:
  "let" name annotation.opt "=" expr  { $$ = STATEMENT(LET, @$, .name = $2, .type = $3, .value = $5); }
| "var" name annotation.opt "=" expr  { $$ = STATEMENT(VAR, @$, .name = $2, .type = $3, .value = $5); }
| place "=" expr                      { $$ = STATEMENT(ASSIGN, @$, .place = $1, .value = $3); }
| place "+=" expr                     { $$ = STATEMENT(ADD_TO, @$, .place = $1, .value = $3); }
| place "-=" expr                     { $$ = STATEMENT(TAKE_FROM, @$, .place = $1, .value = $3); }
| call                                { $$ = STATEMENT(CALL, @$, .value = $1); }
| place "|>" call                     { $$ = STATEMENT(CALL, @$, .value = build_pipe(b, $1, $3)); }
| if_statement
| "for" name "in" expr block          { $$ = STATEMENT(FOR, @$, .name = $2, .value = $4, .body = $5); }
| "return" expr                       { $$ = STATEMENT(RETURN, @$, .value = $2); }
| "emit" expr                         { $$ = STATEMENT(EMIT, @$, .value = $2); }
;
if_statement:
  "if" expr block                      { $$ = STATEMENT(IF, @$, .value = $2, .body = $3); }
| "if" expr block "else" block         { $$ = STATEMENT(IF, @$, .value = $2, .body = $3, .otherwise = $5); }
| "if" expr block "else" if_statement  { $$ = STATEMENT(IF, @$, .value = $2, .body = $3, .otherwise = build_else(b, $5)); }
;
place:
  name                { $$ = EXPR(AST_NAME, @$, .name = $1); }
| place "." word      { $$ = EXPR(AST_FIELD, @$, .field = {$1, $3}); }
| place "[" expr "]"  { $$ = BINARY(AST_INDEX, @$, $1, @2, $3); }
;

/* Types. */

type:
  value_type
| value_type "?"                { $$ = TYPE(OPTIONAL, @$, .inner = $1); }
| value_type "??"               { $$ = TYPE(OPTIONAL, @$, .inner = $1); }
| "fn" "(" types ")" "->" type  { $$ = TYPE(FUNCTION, @$, .arguments = $3, .inner = $6); }
;
value_type:
  plain_type
| name "<" type_list comma.opt ">"  { $$ = TYPE(NAMED, @$, .name = $1, .arguments = $3); }
| "{" field_types "}"               { $$ = TYPE(RECORD, @$, .fields = $2); }
;
plain_type:
  name                  { $$ = TYPE(NAMED, @$, .name = $1); }
| name "(" INTEGER ")"  { $$ = TYPE(SCALED, @$, .name = $1, .scale = build_scale(b, @3)); }
;
/* No `<`: after a cast it is always a comparison. */
cast_type: plain_type | plain_type "?" { $$ = TYPE(OPTIONAL, @$, .inner = $1); };

types:           %empty { NONE($$); } | type_list comma.opt;
type_list:       type { ONE($$, $1); } | type_list "," type { APPEND($$, $1, $3); };
field_types:     %empty { NONE($$); } | field_type_list comma.opt;
field_type_list: field_type { ONE($$, $1); } | field_type_list "," field_type { APPEND($$, $1, $3); };
field_type:      word ":" type { $$ = (AstField){$1, $3}; };

/* Expressions, loosest first. */

expr:        pipeline | lambda_head "=>" expr { $$ = EXPR(AST_LAMBDA, @$, .lambda = {$1, $3}); };
lambda_head: name { ONE($$, $1); } | "(" names comma.opt ")" { $$ = $2; };
names:       name "," name { ONE($$, $1); APPEND($$, $$, $3); } | names "," name { APPEND($$, $1, $3); };

pipeline:    choice | pipeline "|>" call { $$ = build_pipe(b, $1, $3); };
choice:      disjunction | "if" expr "then" expr "else" choice { $$ = EXPR(AST_IF, @$, .choice = {$2, $4, $6}); };
disjunction: conjunction | disjunction "||" conjunction { $$ = BINARY(AST_OR, @$, $1, @2, $3); };
conjunction: comparison | conjunction "&&" comparison { $$ = BINARY(AST_AND, @$, $1, @2, $3); };
comparison:  fallback | fallback comparator fallback { $$ = BINARY($2, @$, $1, @2, $3); };
comparator:
  "==" { $$ = AST_EQUAL; }   | "!=" { $$ = AST_NOT_EQUAL; }
| "<"  { $$ = AST_LESS; }    | "<=" { $$ = AST_LESS_EQUAL; }
| ">"  { $$ = AST_GREATER; } | ">=" { $$ = AST_GREATER_EQUAL; }
| "in" { $$ = AST_IN; }
;
fallback: attempt | attempt "??" fallback { $$ = BINARY(AST_COALESCE, @$, $1, @2, $3); };
attempt:  sum | "try" sum { $$ = EXPR(AST_TRY, @$, .operand = $2); };
sum:
  product
| sum "+" product  { $$ = BINARY(AST_ADD, @$, $1, @2, $3); }
| sum "-" product  { $$ = BINARY(AST_SUBTRACT, @$, $1, @2, $3); }
;
product:
  cast
| product "*" cast  { $$ = BINARY(AST_MULTIPLY, @$, $1, @2, $3); }
| product "/" cast  { $$ = BINARY(AST_DIVIDE, @$, $1, @2, $3); }
| product "%" cast  { $$ = BINARY(AST_REMAINDER, @$, $1, @2, $3); }
;
cast: prefix | cast "as" cast_type { $$ = EXPR(AST_CAST, @$, .cast = {$1, $3}); };
prefix:
  postfix
| "!" prefix  { $$ = EXPR(AST_NOT, @$, .operand = $2); }
| "-" prefix  { $$ = build_negation(b, @$, $2); }
;
postfix:
  primary
| postfix "." word      { $$ = EXPR(AST_FIELD, @$, .field = {$1, $3}); }
| postfix "?." word     { $$ = EXPR(AST_MAYBE_FIELD, @$, .field = {$1, $3}); }
| postfix "[" expr "]"  { $$ = BINARY(AST_INDEX, @$, $1, @2, $3); }
| postfix "!"           { $$ = EXPR(AST_UNWRAP, @$, .operand = $1); }
;

primary:
  name                     { $$ = EXPR(AST_NAME, @$, .name = $1); }
| "." word                 { $$ = EXPR(AST_FIELD, @$, .field = {EXPR(AST_IT, @$), $2}); }
| call
| literal
| record
| "(" expr ")"             { $$ = $2; }
| "[" "]"                  { $$ = EXPR(AST_LIST, @$); }
| "[" items comma.opt "]"  { $$ = EXPR(AST_LIST, @$, .items = $2); }
| "[" ":" "]"              { $$ = EXPR(AST_MAP, @$); }
| "[" pairs comma.opt "]"  { $$ = EXPR(AST_MAP, @$, .items = $2); }
;
items: expr { ONE($$, $1); } | items "," expr { APPEND($$, $1, $3); };
pairs:
  expr ":" expr            { ONE($$, $1); APPEND($$, $$, $3); }
| pairs "," expr ":" expr  { APPEND($$, $1, $3); APPEND($$, $$, $5); }
;

call:          name "(" arguments ")" { $$ = EXPR(AST_CALL, @$, .call = {.callee = $1, .arguments = $3}); };
arguments:     %empty { NONE($$); } | argument_list comma.opt;
argument_list: argument { ONE($$, $1); } | argument_list "," argument { APPEND($$, $1, $3); };
argument:      expr { $$ = (AstEntry){.value = $1}; } | word ":" expr { $$ = (AstEntry){$1, $3}; };

record:
  "{" "}"                    { $$ = EXPR(AST_RECORD, @$); }
| "{" entries comma.opt "}"  { $$ = EXPR(AST_RECORD, @$, .entries = $2); }
;
entries: entry { ONE($$, $1); } | entries "," entry { APPEND($$, $1, $3); };
entry:
  word ":" expr  { $$ = (AstEntry){$1, $3}; }
| path           { $$ = (AstEntry){$1->field.name, $1}; }
| "..." expr     { $$ = (AstEntry){.value = $2}; }
;
path:
  "." word        { $$ = EXPR(AST_FIELD, @$, .field = {EXPR(AST_IT, @$), $2}); }
| path "." word   { $$ = EXPR(AST_FIELD, @$, .field = {$1, $3}); }
| path "?." word  { $$ = EXPR(AST_MAYBE_FIELD, @$, .field = {$1, $3}); }
;

literal:
  INTEGER    { $$ = EXPR(AST_INTEGER, @$, .number = build_number(b, @1)); }
| FRACTION   { $$ = EXPR(AST_FRACTION, @$, .number = build_number(b, @1)); }
| DURATION   { $$ = EXPR(AST_DURATION, @$, .microseconds = build_duration(b, @1)); }
| TIMESTAMP  { $$ = EXPR(AST_TIMESTAMP, @$, .microseconds = build_timestamp(b, @1)); }
| "true"     { $$ = EXPR(AST_BOOL, @$, .boolean = true); }
| "false"    { $$ = EXPR(AST_BOOL, @$, .boolean = false); }
| "null"     { $$ = EXPR(AST_NULL, @$); }
| string
;
string:
  RAW_STRING              { $$ = EXPR(AST_STRING, @$, .text = build_raw_text(b, @1)); }
| QUOTE pieces END_QUOTE  { $$ = build_string(b, @$, $2); }
;
pieces:
  %empty                { NONE($$); }
| pieces TEXT           { APPEND($$, $1, EXPR(AST_STRING, @2, .text = build_text(b, @2))); }
| pieces "${" expr "}"  { APPEND($$, $1, $3); }
;

/* A name can be declared. A word labels a field or an argument. */

name: name_token { $$ = build_name(b, @1); };
word: name | reserved_token { $$ = build_name(b, @1); };

name_token:
  NAME
| "advance" | "aggregator" | "assert" | "const" | "empty" | "expect" | "extern" | "finish" | "from" | "given"
| "restart"
| "import" | "job" | "on" | "operator" | "param" | "result" | "sink" | "source" | "state" | "test" | "ttl" | "type"
;
reserved_token:
  "as" | "else" | "emit" | "false" | "fn" | "for" | "if" | "in" | "let" | "null"
| "return" | "then" | "true" | "try" | "var"
;

%%

/* With `api.token.raw`, a token and its symbol have the same number. */

static int yyreport_syntax_error(const yypcontext_t *context, Builder *b) {
    yysymbol_kind_t expected[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, expected, YYNTOKENS);
    for (int i = 0; i < count; i++) b->expected[expected[i]] = true;
    return 0;
}

const char *token_spelling(TokenKind kind) { return yysymbol_name((yysymbol_kind_t)kind); }
