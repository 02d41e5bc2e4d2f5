#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <dflow/json.h>
#include <dflow/strings.h>

#include "compiler/cli/checkpoints.h"
#include "compiler/cli/commands.h"
#include "compiler/cli/options.h"
#include "runtime/base/nearest.h"
#include "runtime/checkpoint/schema.h"
#include "runtime/state/disk.h"
#include "runtime/state/layout.h"

static void print(df_buffer *text) {
    if (text->size) fwrite(text->data, 1, text->size, stdout);
    text->size = 0;
}

/* Listing. */

static void write_size(df_buffer *out, uint64_t bytes) {
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    size_t unit = 0;
    double size = (double)bytes / 1000;
    for (; size >= 1000 && unit + 1 < DF_COUNT(units); unit++) size /= 1000;
    if (bytes < 1000)
        df_buffer_printf(out, "%7" PRIu64 " B ", bytes);
    else
        df_buffer_printf(out, "%7.1f %s", size, units[unit]);
}

/* An instance with no keys has no database to show. */
static const char *store_of(const df_stored_operator *stored) {
    DF_FOR_EACH (df_stored_instance, instance, stored->instances)
        if (instance->is_on_disk) return "rocksdb";
    return "memory";
}

static void write_text(df_buffer *out, const df_manifest *manifest) {
    df_buffer time = {0};
    df_json_write(&time, &df_timestamp_type, &(int64_t){manifest->taken_at - manifest->taken_at % 1000000});
    df_buffer_printf(out, "checkpoint-%" PRId64 "  %.*s  %s%s\n", manifest->number, (int)time.size - 2, time.data + 1,
                     manifest->barriers.data, manifest->is_finished ? ", finished" : "");
    df_buffer_free(&time);
    int width = 0;
    DF_FOR_EACH (df_stored_operator, stored, manifest->operators)
        width = (int)df_greatest(width, (int64_t)stored->id.size);
    DF_FOR_EACH (df_stored_operator, stored, manifest->operators) {
        if (strcmp(stored->kind.data, "watermark") == 0) continue;
        df_buffer_printf(out, "  %-*s", width, stored->id.data);
        write_size(out, df_operator_bytes(stored));
        df_buffer_printf(out, "  %s%s%s%s\n", stored->kind.data, stored->settings.size ? ", " : "",
                         stored->settings.data, *store_of(stored) == 'r' ? ", in RocksDB" : "");
    }
}

static void write_member(df_buffer *out, const char *before, df_str value) {
    df_buffer_append_text(out, before);
    df_json_write_string(out, value);
}

static void write_json(df_buffer *out, const df_manifest *manifest) {
    df_buffer_printf(out, "{\"checkpoint\":%" PRId64 ",\"taken_at\":", manifest->number);
    df_json_write(out, &df_timestamp_type, &manifest->taken_at);
    write_member(out, ",\"barriers\":", manifest->barriers);
    df_buffer_printf(out, ",\"finished\":%s,\"operators\":[", manifest->is_finished ? "true" : "false");
    DF_FOR_EACH (df_stored_operator, stored, manifest->operators) {
        write_member(out, stored == manifest->operators.items ? "{\"id\":" : ",{\"id\":", stored->id);
        write_member(out, ",\"kind\":", stored->kind);
        write_member(out, ",\"settings\":", stored->settings);
        df_buffer_printf(out, ",\"store\":\"%s\",\"instances\":%" PRId64 ",\"bytes\":%" PRIu64 "}", store_of(stored),
                         stored->instances.count, df_operator_bytes(stored));
    }
    df_buffer_append_text(out, "]}\n");
}

/* One that is damaged does not hide the others, which are what the user then needs. */
static int list_checkpoints(const Checkpoints *checkpoints, const char *format) {
    int exit_status = DF_OK;
    df_buffer out = {0};
    DF_FOR_EACH (int64_t, number, checkpoints->catalog.numbers) {
        if (checkpoints->was_named && *number != checkpoints->chosen) continue;
        df_status status = {0};
        df_checkpoint checkpoint;
        if (df_checkpoint_open(&checkpoint, &checkpoints->catalog, *number, &status))
            (strcmp(format, "json") == 0 ? write_json : write_text)(&out, &checkpoint.manifest);
        else
            exit_status = command_finish(&status);
        print(&out);
        df_checkpoint_close(&checkpoint);
    }
    df_buffer_free(&out);
    return exit_status;
}

/* One operator's state. */

typedef struct Printer {
    const df_type *type;
    df_buffer out;
} Printer;

static bool print_values(void *context, uint32_t group, df_cursor values, df_status *status) {
    (void)group, (void)status;
    Printer *printer = context;
    while (df_cursor_more(&values)) {
        df_schema_write_json(&values, printer->type, &printer->out);
        df_buffer_append_text(&printer->out, "\n");
        print(&printer->out);
    }
    return true;
}

static bool refuse_id(const df_manifest *manifest, const char *id, df_status *status) {
    df_nearest nearest = df_nearest_to_text(id);
    DF_FOR_EACH (df_stored_operator, stored, manifest->operators) df_nearest_offer_text(&nearest, stored->id.data);
    if (nearest.best)
        return df_fail(status, DF_BAD_USAGE, "checkpoint-%" PRId64 " has no state `%s`; did you mean `%s`?",
                       manifest->number, id, nearest.best);
    return df_fail(status, DF_BAD_USAGE, "checkpoint-%" PRId64 " has no state `%s`; leave that out to list what it has",
                   manifest->number, id);
}

static bool print_state(df_checkpoint *checkpoint, const char *id, df_status *status) {
    const df_stored_operator *stored = df_manifest_operator(&checkpoint->manifest, id);
    if (!stored) return refuse_id(&checkpoint->manifest, id, status);
    Printer printer = {.type = df_schema_load(&checkpoint->arena, stored->schema)};
    df_disk_site *site = NULL;
    DF_FOR_EACH (df_stored_instance, instance, stored->instances)
        if (!df_checkpoint_read_state(checkpoint, instance,
                                      (df_state_reading){print_values, &printer, &site, NULL, printer.type}, status))
            break;
    df_disk_site_close(site);
    df_buffer_free(&printer.out);
    return !status->code;
}

static int show(df_arena *arena, Words operands, const char *format) {
    df_status status = {0};
    Checkpoints checkpoints;
    df_checkpoint checkpoint = {0};
    int exit_status = DF_OK;
    if (checkpoints_open(arena, &checkpoints, operands.items[0], &status)) {
        if (operands.count == 1)
            exit_status = list_checkpoints(&checkpoints, format);
        else if (df_checkpoint_open(&checkpoint, &checkpoints.catalog, checkpoints.chosen, &status))
            print_state(&checkpoint, operands.items[1], &status);
    }
    df_checkpoint_close(&checkpoint);
    checkpoints_close(&checkpoints);
    return status.code ? command_finish(&status) : exit_status;
}

int command_state(int argc, char **argv) {
    const char *format = "text";
    const Option options[] = {
        {.name = "--format",
         .choices = (const char *const[]){"text", "json", NULL},
         .help = "How to list them",
         .value = &format},
    };
    const Usage usage = {
        .operands = "CHECKPOINTS [STATE]",
        .description =
            "Lists checkpoints and the state in each. Given the id of one state, prints it as a line of JSON for each\n"
            "key. That is from the newest checkpoint, unless CHECKPOINTS ends in `/checkpoint-N`.",
        .least_operands = 1,
        .most_operands = 2,
        .options = options,
        .option_count = DF_COUNT(options),
    };
    df_arena arena = {0};
    Words operands = {0};
    int exit_status;
    if (options_parse(&arena, &usage, argc, argv, &operands, &exit_status))
        exit_status = show(&arena, operands, format);
    df_arena_free(&arena);
    return exit_status;
}
