/* A checkpoint, as its manifest and then its state. Each operator's state is printed, and converted to the type of each
 * operator that it fits. */
#include <string.h>

#include <dflow/wire.h>

#include "runtime/checkpoint/reader.h"
#include "runtime/checkpoint/schema.h"
#include "runtime/checkpoint/soundness.h"
#include "runtime/checkpoint/writer.h"
#include "runtime/hosts/sim/memory_storage.h"
#include "tests/fuzz/support/fuzz.h"

typedef struct Taker {
    const df_type *stored;
    df_schema wanted; /* Its type is NULL unless the state fits it. */
} Taker;

/* A list of these costs no bytes, and so may rightly be too long to print. */
static bool is_empty(const df_type *type) {
    for (size_t i = 0; i < type->field_count; i++)
        if (!is_empty(type->fields[i].type)) return false;
    return type->kind == DF_RECORD;
}

static bool has_empty_items(const df_type *type) {
    for (size_t i = 0; i < type->field_count; i++)
        if (has_empty_items(type->fields[i].type)) return true;
    bool has_items = type->kind == DF_LIST || type->kind == DF_MAP;
    return type->item && ((has_items && is_empty(type->item)) || has_empty_items(type->item));
}

static void print_all(df_cursor values, const df_type *type) {
    df_buffer json = {0};
    for (; df_cursor_more(&values); json.size = 0) {
        df_schema_write_json(&values, type, &json);
        REQUIRE(values.next <= values.end);
    }
    df_buffer_free(&json);
}

static bool take_state(void *context, uint32_t group, df_cursor values, df_status *status) {
    (void)status;
    const Taker *taker = context;
    REQUIRE(group < DF_KEY_GROUPS);
    print_all(values, taker->stored);
    df_buffer converted = {0};
    while (taker->wanted.type && df_cursor_more(&values))
        df_schema_convert(&values, taker->stored, &taker->wanted, &converted);
    REQUIRE(!converted.size || df_is_sound_state(df_cursor_over(&converted), taker->wanted.type));
    df_buffer_free(&converted);
    return true;
}

static bool take_bytes(void *taker, df_str bytes, df_status *status) {
    (void)taker, (void)bytes, (void)status;
    return true;
}

static void read_operator(df_checkpoint *checkpoint, const df_stored_operator *stored, df_schema wanted,
                          df_status *status) {
    df_schema schema = df_schema_of(&checkpoint->arena, stored);
    if (has_empty_items(schema.type)) return;
    df_operator_bytes(stored);
    /* A job's own type is never damaged. */
    bool is_like_a_jobs =
        wanted.type->kind == DF_RECORD && df_schema_is_of_entries(wanted.type) >= df_schema_is_of_entries(schema.type);
    bool fits = is_like_a_jobs && !df_schema_problem(&checkpoint->arena, schema, wanted);
    Taker taker = {schema.type, fits ? wanted : (df_schema){0}};
    DF_FOR_EACH (df_stored_instance, instance, stored->instances) {
        if (instance->is_on_disk) continue; /* RocksDB reads its own files. */
        df_checkpoint_read_state(checkpoint, instance,
                                 (df_state_reading){.take = take_state, .taker = &taker, .type = schema.type}, status);
        DF_FOR_EACH (df_stored_file, file, instance->files)
            df_checkpoint_read_file(checkpoint, file, take_bytes, NULL, status);
    }
}

static void read_checkpoint(df_checkpoint *checkpoint, df_status *status) {
    const df_manifest *manifest = &checkpoint->manifest;
    DF_FOR_EACH (df_stored_operator, stored, manifest->operators) {
        const df_stored_operator *next = stored + 1 == stored_end ? stored : stored + 1;
        read_operator(checkpoint, stored, df_schema_of(&checkpoint->arena, next), status);
    }
    DF_FOR_EACH (df_section, section, manifest->in_flight)
        df_checkpoint_read_section(checkpoint, section, &(df_cursor){0}, status);
}

static void put(df_storage *storage, const char *name, df_str bytes) {
    REQUIRE(df_put_object(storage, name, &(df_buffer){(char *)bytes.data, .size = bytes.size}, &(df_status){0}));
}

bool fuzz(df_arena *arena, df_str input) {
    df_status status = {0};
    df_storage *storage = df_memory_storage_open("checkpoints", &status);
    put(storage, df_checkpoint_object(arena, 1, "manifest"), take_part(&input));
    put(storage, df_checkpoint_object(arena, 1, "state"), input);
    put(storage, df_shared_object(arena, "file"), DF_STR("text"));

    df_catalog catalog;
    df_checkpoint checkpoint;
    REQUIRE(df_catalog_list(&catalog, storage, &status));
    if (df_checkpoint_open(&checkpoint, &catalog, 1, &status)) read_checkpoint(&checkpoint, &status);
    REQUIRE(status.code == DF_OK || status.code == DF_BAD_DATA);
    bool is_sound = status.code == DF_OK;
    df_status_clear(&status);
    df_checkpoint_close(&checkpoint);
    df_catalog_free(&catalog);
    storage->calls->close(storage);
    df_memory_storage_reset();
    return is_sound;
}
