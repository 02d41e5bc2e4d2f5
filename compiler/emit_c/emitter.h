/* The C being written. The writer owns indentation and the order of definitions: a function may be started while
 * another is open, and is then placed above it. Every string returned lasts as long as the arena. */
#pragma once

#include <dflow/buffer.h>

#include "compiler/graph/graph.h"

typedef struct Emitter Emitter;

Emitter *emitter_new(df_arena *arena, const Graph *graph);
/* Appends the whole file to `text`. */
void emitter_finish(Emitter *out, df_buffer *text);
df_arena *emitter_arena(Emitter *out);

/* The extern functions that the file calls. Each is declared as `df_extern_NAME`, with no context. */
typedef Vec(const IrFunction *) IrFunctions;
IrFunctions emitter_externs(Emitter *out);

/* `#include <header>`, once. */
void emit_include(Emitter *out, const char *header);

/* A function, type or variable at file scope stands between these two. */
void emit_begin(Emitter *out);
void emit_end(Emitter *out);
/* As `emit_begin`, for a definition of `name` that is left out of the file if nothing later mentions it. */
void emit_begin_helper(Emitter *out, const char *name);

DF_PRINTF(2) void emit_line(Emitter *out, const char *format, ...);
/* A line and ` {`, then indents. */
DF_PRINTF(2) void emit_open(Emitter *out, const char *format, ...);
/* `}` and `suffix`, such as "" or ";". */
void emit_close(Emitter *out, const char *suffix);
/* `}`, a line such as "else", and ` {`. */
DF_PRINTF(2) void emit_reopen(Emitter *out, const char *format, ...);
/* Call just after the line that declares a variable or parameter. If nothing reads it, `(void)name;` is put there. */
void emit_declared(Emitter *out, const char *name);
/* A line that declares `name`, and is left out if nothing in the definition reads that. */
void emit_if_used(Emitter *out, const char *name, const char *declaration);
/* Any text is safe in it. */
DF_PRINTF(2) void emit_comment(Emitter *out, const char *format, ...);
/* A `#line` mark that credits what follows, to the end of the definition, to the user's source. */
void emit_origin(Emitter *out, Span span);

DF_PRINTF(2) const char *c_text(Emitter *out, const char *format, ...);
typedef Vec(const char *) Texts;
/* The parts with `separator` between them. */
const char *c_join(Emitter *out, Texts parts, const char *separator);
/* The expression without parentheses that enclose all of it. */
const char *c_bare(Emitter *out, const char *expression);
/* Any bytes, as a C string literal. */
const char *c_string(Emitter *out, const char *bytes, size_t size);
/* The literal "FILE.dflow:LINE". */
const char *c_place(Emitter *out, Span span);
/* A new name for file scope, such as `filter_paid` for the role "filter" and any text that the user wrote. */
const char *c_name(Emitter *out, const char *role, const char *name);
/* A new name inside the current definition. It is none of those that the emitters write by hand (see names.c). */
const char *c_local(Emitter *out, const char *name);
