#include "compiler/infer/infer.h"

#include <stdarg.h>

#include <dflow/strings.h>

#include "compiler/infer/proposal.h"
#include "runtime/base/files.h"
#include "runtime/files/listing.h"
#include "runtime/formats/json/members.h"
#include "runtime/formats/reading.h"

typedef struct Proposer {
    const char *name;
    const df_format *format;
    bool (*propose)(Proposal *proposal, Sample *sample);
    bool has_schema;
} Proposer;

static const Proposer for_csv = {"csv", &df_format_csv, propose_csv, false},
                      for_json = {"json", &df_format_json, propose_json, false},
                      for_avro = {"avro", &df_format_avro, propose_avro, true},
                      for_parquet = {"parquet", &df_format_parquet, propose_parquet, true};

void proposal_note(Proposal *proposal, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vec_push(proposal->arena, &proposal->notes, df_arena_vprintf(proposal->arena, format, arguments));
    va_end(arguments);
}

/* A header may start with a bracket too, as `[id],[name]` does. */
static bool opens_json(df_json_cursor cursor) {
    if (df_json_accept(&cursor, '{')) return df_json_accept(&cursor, '"') || df_json_accept(&cursor, '}');
    df_str item;
    return df_json_accept(&cursor, '[') && (df_json_accept(&cursor, '{') || df_json_accept(&cursor, '[') ||
                                            df_json_accept(&cursor, ']') || df_json_skip_value(&cursor, &item));
}

static bool is_named_as_json(const char *path) {
    return df_path_ends_with(path, ".json") || df_path_ends_with(path, ".jsonl") || df_path_ends_with(path, ".ndjson");
}

/* NULL after a failure. */
static const Proposer *recognise(Sample *sample, df_status *status) {
    if (sample_is_parquet(sample)) return &for_parquet;
    if (!sample_load(sample, NULL, status)) return NULL;
    if (df_str_starts_with(NULL, sample->text, DF_STR("Obj\1"))) return &for_avro;
    df_json_cursor cursor = df_json_cursor_over(sample_unmarked_text(sample));
    df_json_skip_space(&cursor);
    if (cursor.next != cursor.end) return opens_json(cursor) || is_named_as_json(sample->path) ? &for_json : &for_csv;
    df_fail(status, DF_BAD_DATA, "%s is empty, so there is nothing to infer from", sample->stored.name);
    return NULL;
}

static bool infer_from(Proposal *proposal, Sample *sample, const char *path, df_buffer *out) {
    const Proposer *proposer = recognise(sample, proposal->status);
    if (!proposer || !proposer->propose(proposal, sample)) return false;
    if (proposal->row->kind == DF_RECORD && !proposal->row->members.count)
        return df_fail(proposal->status, DF_BAD_DATA, "%s has no column with a name that a field can take",
                       sample->stored.name);
    proposal->format_name = proposer->name;
    proposal->format = proposer->format;
    if (!sample->is_whole && !proposer->has_schema)
        proposal_note(proposal, "Guess: the rest of the file is like its first %d MiB.", SAMPLE_MIB);
    proposal_print(proposal, path, sample->encoding, out);
    return proposal_try(proposal, sample);
}

static bool infer_from_first_file(Proposal *proposal, const char *path, df_buffer *out) {
    df_arena *arena = proposal->arena;
    df_status *status = proposal->status;
    if (!df_utf8_valid(df_str_from_text(arena, path)))
        return df_fail(status, DF_BAD_USAGE, "the sample's path is not UTF-8, so a pipeline cannot name it");
    df_listing files;
    if (!df_list_files(arena, path, &files, status)) return false;
    if (!files.count) return df_fail(status, DF_BAD_DATA, "%s has no files, so there is nothing to infer from", path);
    if (files.count > 1)
        proposal_note(proposal, "Guess: all %zu files are like %s.", files.count,
                      df_excerpt(arena, df_str_from_text(arena, df_path_name(files.paths[0]))));
    Sample sample;
    bool is_inferred = sample_open(&sample, files.paths[0], status) && infer_from(proposal, &sample, path, out);
    sample_close(&sample);
    return is_inferred;
}

bool infer_pipeline(const char *path, df_buffer *out, df_status *status) {
    df_arena arena = {0};
    bool is_inferred = infer_from_first_file(&(Proposal){&arena, .status = status}, path, out);
    df_arena_free(&arena);
    return is_inferred;
}
