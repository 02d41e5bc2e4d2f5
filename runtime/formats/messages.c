#include "runtime/formats/messages.h"

#include <string.h>

#include <dflow/strings.h>

#include "runtime/formats/message_fields.h"
#include "runtime/formats/style.h"

#define TOMBSTONE_ADVICE                                                                                           \
    "found a tombstone, expected a value; a tombstone deletes its key where `keyBy(...) |> latest()` follows the " \
    "source"

/* What the format found, filed by the number of the value. */
typedef struct findings {
    const char *rows;
    const uint32_t *lines;
    const bool *deletes; /* NULL unless the format gives a table. */
    const df_unreadable *unreadable;
    size_t row_count, unreadable_count, next_row, next_unreadable;
} findings;

typedef struct assembly {
    const df_source_plan *plan;
    void *decoder;
    const df_delivery *delivery;
    df_chunk *chunk;
    df_message_field *origins; /* Of each of the row's fields. */
    df_reading reading;
} assembly;

static bool decode_values(const df_source_plan *plan, void *decoder, df_chunk *chunk, df_status *status) {
    const df_format *format = plan->format.format;
    if (format->decodes_messages) {
        plan->decode(decoder, NULL, chunk);
        return true;
    }
    for (uint32_t i = 0; i < chunk->message_count && (chunk->keeps_unreadable || !chunk->unreadable.size); i++)
        if (!format->decode_message(decoder, chunk->messages[i], i, chunk, status)) return false;
    return true;
}

static void *take(df_arena *arena, df_buffer *buffer) {
    void *copy = buffer->size ? memcpy(df_arena_allocate(arena, buffer->size), buffer->data, buffer->size) : NULL;
    buffer->size = 0;
    return copy;
}

static findings take_findings(df_chunk *chunk) {
    findings found = {.row_count = chunk->row_count,
                      .unreadable_count = chunk->unreadable.size / sizeof(df_unreadable)};
    found.rows = take(&chunk->arena, &chunk->rows);
    found.lines = take(&chunk->arena, &chunk->lines);
    found.deletes = take(&chunk->arena, &chunk->deletes);
    found.unreadable = take(&chunk->arena, &chunk->unreadable);
    chunk->row_count = 0;
    return found;
}

static void reject(assembly *self, const df_envelope *envelope, const char *reason) {
    df_unreadable record = {envelope->value.data ? envelope->value : DF_STR(""),
                            df_str_from_text(&self->chunk->arena, reason), .line = envelope->line};
    df_buffer_append(&self->chunk->unreadable, &record, sizeof record);
}

static bool fill_fields(assembly *self, const df_envelope *envelope, char *row) {
    const df_type *type = self->plan->row;
    for (size_t i = 0; self->plan->messages.has_fields && i < type->field_count; i++) {
        const df_field *field = &type->fields[i];
        if (self->origins[i] != DF_FROM_VALUE &&
            !df_read_message_field(&self->reading, self->origins[i], self->delivery, envelope, field->type,
                                   row + field->offset))
            return df_reading_in_field(&self->reading, field->name);
    }
    return true;
}

/* The row's value is already in the room at the end of the chunk's rows. */
static void add_row(assembly *self, const df_envelope *envelope, const bool *deletes) {
    df_chunk *chunk = self->chunk;
    if (!fill_fields(self, envelope, chunk->rows.data + chunk->rows.size))
        return reject(self, envelope, df_reading_reason(&self->reading));
    chunk->rows.size += self->plan->row->size;
    chunk->row_count++;
    df_buffer_append(&chunk->lines, &envelope->line, sizeof envelope->line);
    if (deletes) df_buffer_append(&chunk->deletes, deletes, sizeof *deletes);
}

/* NULL, or why the key is unreadable. */
static const char *read_deleted_row(assembly *self, df_str key, void *row) {
    const df_source_plan *plan = self->plan;
    df_make_blank(plan->row, row);
    if (plan->messages.tombstones == DF_TOMBSTONES_DECODED)
        return plan->format.format->decode_tombstone(self->decoder, key, &self->chunk->arena, row);
    return df_read_tombstone_key(&self->reading, plan, key, row) ? NULL : df_reading_reason(&self->reading);
}

static void add_tombstone(assembly *self, const df_envelope *envelope) {
    df_tombstones use = self->plan->messages.tombstones;
    if (use == DF_TOMBSTONES_SKIPPED || (use == DF_TOMBSTONES_DECODED && !envelope->key.data)) return;
    if (use == DF_TOMBSTONES_UNREADABLE) return reject(self, envelope, TOMBSTONE_ADVICE);
    const char *reason =
        read_deleted_row(self, envelope->key, df_buffer_reserve(&self->chunk->rows, self->plan->row->size));
    if (!reason) return add_row(self, envelope, &(bool){true});
    reject(self, envelope, df_arena_printf(&self->chunk->arena, "in the key of a tombstone, %s", reason));
}

static void add_value(assembly *self, const df_envelope *envelope, uint32_t number, findings *found) {
    size_t size = self->plan->row->size;
    const bool *is_no_tombstone = self->plan->messages.tombstones == DF_TOMBSTONES_DELETE ? &(bool){false} : NULL;
    for (; found->next_row < found->row_count && found->lines[found->next_row] == number; found->next_row++) {
        if (size) memcpy(df_buffer_reserve(&self->chunk->rows, size), found->rows + found->next_row * size, size);
        add_row(self, envelope, found->deletes ? &found->deletes[found->next_row] : is_no_tombstone);
    }
    while (found->next_unreadable < found->unreadable_count &&
           found->unreadable[found->next_unreadable].line == number) {
        df_unreadable record = found->unreadable[found->next_unreadable++];
        record.line = envelope->line;
        df_buffer_append(&self->chunk->unreadable, &record, sizeof record);
    }
}

static void assemble(const df_source_plan *plan, void *decoder, const df_delivery *delivery, df_chunk *chunk) {
    assembly self = {
        plan, decoder, delivery, chunk, DF_NEW_ARRAY(&chunk->arena, df_message_field, plan->row->field_count), {0}};
    for (size_t i = 0; i < plan->row->field_count; i++)
        self.origins[i] = df_message_field_named(plan->row->fields[i].name);
    findings found = take_findings(chunk);
    uint32_t number = 0;
    for (const df_envelope *each = delivery->envelopes; each < delivery->envelopes + delivery->count; each++) {
        self.reading = (df_reading){.style = &df_plain_style, .arena = &chunk->arena};
        if (each->value.data)
            add_value(&self, each, number++, &found);
        else
            add_tombstone(&self, each);
    }
}

static bool are_values_all(const df_source_plan *plan, const df_delivery *delivery, const df_chunk *chunk) {
    return !plan->messages.has_fields && plan->messages.tombstones != DF_TOMBSTONES_DELETE &&
           chunk->message_count == delivery->count && !chunk->unreadable.size;
}

bool df_decode_messages(const df_source_plan *plan, void *decoder, const df_delivery *delivery, df_chunk *chunk,
                        df_status *status) {
    df_str *values = df_arena_allocate(&chunk->arena, delivery->count * sizeof *values);
    chunk->messages = values;
    chunk->message_count = 0;
    for (size_t i = 0; i < delivery->count; i++)
        if (delivery->envelopes[i].value.data) values[chunk->message_count++] = delivery->envelopes[i].value;
    bool is_decoded = decode_values(plan, decoder, chunk, status);
    uint32_t *lines = (uint32_t *)chunk->lines.data;
    if (are_values_all(plan, delivery, chunk))
        for (size_t i = 0; i < chunk->row_count; i++) lines[i] = delivery->envelopes[lines[i]].line;
    else
        assemble(plan, decoder, delivery, chunk);
    chunk->text = DF_STR("");
    chunk->consumed_bytes = chunk->consumed_lines = 0;
    return is_decoded;
}

void df_blank_message_fields(const df_source_plan *plan, df_chunk *chunk) {
    for (const df_field *field = plan->row->fields; field < plan->row->fields + plan->row->field_count; field++)
        for (size_t i = 0; df_message_field_named(field->name) != DF_FROM_VALUE && i < chunk->row_count; i++)
            df_make_blank(field->type, chunk->rows.data + i * plan->row->size + field->offset);
}
