/* What is proposed for a sample: a row type, a format's settings, and what had to be guessed. */
#pragma once

#include "compiler/base/words.h"
#include "compiler/infer/sample.h"

/* Deeper values are not taken apart. */
enum { MOST_SHAPE_DEPTH = 32 };

typedef struct Shape Shape;

typedef struct Member {
    df_str name;
    Shape *shape;
} Member;

/* A type, with comments. */
struct Shape {
    df_kind kind; /* Never DF_OPTIONAL. */
    int scale;
    bool is_optional;
    Shape *item; /* Of a list; for a map, the record of its key and value. */
    Vec(Member) members;
    const char *note; /* One line, or NULL. */
    Words omissions;  /* A line for each field of the sample that the record lacks. */
};

typedef struct Proposal {
    df_arena *arena;
    df_status *status;
    const char *format_name;
    const df_format *format;
    Shape *row;
    bool lacks_header;
    char delimiter;          /* Zero where a job finds it by itself. */
    const char *time_format; /* NULL for ISO 8601. */
    Words notes;             /* On the source. */
} Proposal;

/* Each sets the row type. CSV may load the sample again in another encoding. */
bool propose_csv(Proposal *proposal, Sample *sample);
bool propose_json(Proposal *proposal, Sample *sample);
bool propose_avro(Proposal *proposal, Sample *sample);
bool propose_parquet(Proposal *proposal, Sample *sample);

/* Reads the sample as a job would. False at the first record that it could not read. */
bool proposal_try(const Proposal *proposal, const Sample *sample);
void proposal_print(const Proposal *proposal, const char *path, const char *encoding, df_buffer *out);
DF_PRINTF(2) void proposal_note(Proposal *proposal, const char *format, ...);

Shape *shape_new(df_arena *arena, df_kind kind);
Shape *shape_noted(df_arena *arena, df_kind kind, const char *note);
Shape *shape_map(df_arena *arena, Shape *key, Shape *value);
void shape_omit(df_arena *arena, Shape *record, df_str name, const char *reason);
/* Omits the members that no field could name, or that share a name. */
void shape_keep_nameable(df_arena *arena, Shape *record);
/* For formats that match names loosely: `Unit Price` becomes `unit_price`, unless that would take another column. */
void shape_simplify_names(df_arena *arena, Shape *record);
/* Whether it needs no backquotes. */
bool name_is_word(df_str name);
