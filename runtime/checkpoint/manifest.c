#include "runtime/checkpoint/manifest.h"

#include <string.h>

#include <dflow/any.h>
#include <dflow/list.h>
#include <dflow/wire.h>

#include "runtime/base/checksum.h"
#include "runtime/checkpoint/soundness.h"
#include "runtime/state/layout.h"

static const char SIGNATURE[] = "dflow checkpoint\n";

enum { HEAD_BYTES = sizeof SIGNATURE - 1 + sizeof(int64_t), TAIL_BYTES = sizeof(int64_t) };

#define NUMBER(Struct, member) DF_MEMBER(Struct, member, &df_int_type)
#define FLAG(Struct, member) DF_MEMBER(Struct, member, &df_bool_type)
#define TEXT(Struct, member) DF_MEMBER(Struct, member, &df_string_type)
#define LIST(Struct, member, item) DF_MEMBER(Struct, member, df_list_type(arena, item))
#define RECORD(Struct, ...) DF_RECORD_TYPE(arena, sizeof(Struct), __VA_ARGS__)

static const df_type *manifest_type(df_arena *arena) {
    const df_type *section = RECORD(df_section, NUMBER(df_section, index), NUMBER(df_section, offset),
                                    NUMBER(df_section, size), NUMBER(df_section, checksum));
    const df_type *file = RECORD(df_stored_file, TEXT(df_stored_file, name), TEXT(df_stored_file, local_name),
                                 NUMBER(df_stored_file, size), NUMBER(df_stored_file, checksum));
    const df_type *instance =
        RECORD(df_stored_instance, NUMBER(df_stored_instance, watermark),
               NUMBER(df_stored_instance, greatest_watermark), FLAG(df_stored_instance, is_on_disk),
               LIST(df_stored_instance, sections, section), LIST(df_stored_instance, files, file));
    const df_type *stored = RECORD(df_stored_operator, TEXT(df_stored_operator, id), TEXT(df_stored_operator, kind),
                                   TEXT(df_stored_operator, settings), TEXT(df_stored_operator, schema),
                                   LIST(df_stored_operator, instances, instance));
    const df_type *param = RECORD(df_stored_param, TEXT(df_stored_param, name), NUMBER(df_stored_param, checksum));
    const df_type *late = RECORD(df_stored_late_rows, TEXT(df_stored_late_rows, id), NUMBER(df_stored_late_rows, count),
                                 NUMBER(df_stored_late_rows, left_behind), NUMBER(df_stored_late_rows, overshoot));
    return RECORD(df_manifest, NUMBER(df_manifest, number), NUMBER(df_manifest, taken_at),
                  FLAG(df_manifest, is_finished), TEXT(df_manifest, barriers), NUMBER(df_manifest, shape),
                  NUMBER(df_manifest, origin), LIST(df_manifest, dropped, &df_string_type),
                  LIST(df_manifest, params, param), LIST(df_manifest, operators, stored),
                  LIST(df_manifest, late_rows, late), LIST(df_manifest, in_flight, section));
}

static void put_number(df_buffer *bytes, int64_t number) { df_buffer_append(bytes, &number, sizeof number); }

void df_manifest_write(const df_manifest *manifest, df_buffer *bytes) {
    df_arena arena = {0};
    df_buffer_append_text(bytes, SIGNATURE);
    put_number(bytes, DF_CHECKPOINT_VERSION);
    df_any_put(bytes, manifest_type(&arena), manifest);
    put_number(bytes, df_checksum(0, bytes->data, bytes->size));
    df_arena_free(&arena);
}

static void end_strings(df_arena *arena, const df_type *type, void *value) {
    df_str *text = value;
    const df_list *list = value;
    if (type->kind == DF_STRING) text->data = df_arena_text(arena, text->data, text->size);
    for (int64_t i = 0; type->kind == DF_LIST && i < list->count; i++)
        end_strings(arena, type->item, df_list_item(*list, type->item, i));
    for (size_t i = 0; i < type->field_count; i++)
        end_strings(arena, type->fields[i].type, (char *)value + type->fields[i].offset);
}

const char *df_manifest_read(df_arena *arena, df_str bytes, df_manifest *manifest) {
    if (bytes.size < HEAD_BYTES + TAIL_BYTES || memcmp(bytes.data, SIGNATURE, sizeof SIGNATURE - 1) != 0)
        return "is damaged: it does not start as a manifest does";
    df_cursor cursor = {bytes.data + sizeof SIGNATURE - 1, bytes.data + bytes.size - TAIL_BYTES};
    if (df_load64(cursor.end) != df_checksum(0, bytes.data, bytes.size - TAIL_BYTES))
        return "is damaged: its checksum is wrong";
    int64_t version = df_get_int(&cursor);
    if (version != DF_CHECKPOINT_VERSION)
        return df_arena_printf(arena, "has format version %lld, which needs a later dflow", (long long)version);
    const df_type *type = manifest_type(arena);
    if (!df_is_sound_value(cursor, type)) return "is damaged: its contents are malformed";
    df_any_get(arena, &cursor, type, manifest);
    end_strings(arena, type, manifest);
    return df_is_sound_manifest(manifest) ? NULL : "is damaged: it has a schema or a size that cannot be right";
}

const df_stored_operator *df_manifest_operator(const df_manifest *manifest, const char *id) {
    DF_FOR_EACH (df_stored_operator, stored, manifest->operators)
        if (strcmp(stored->id.data, id) == 0) return stored;
    return NULL;
}

uint64_t df_operator_bytes(const df_stored_operator *stored) {
    int64_t bytes = 0;
    DF_FOR_EACH (df_stored_instance, instance, stored->instances) {
        DF_FOR_EACH (df_section, section, instance->sections) bytes += section->size;
        DF_FOR_EACH (df_stored_file, file, instance->files) bytes += file->size;
    }
    return (uint64_t)bytes;
}
