#include "runtime/operators/user/key_state.h"

#include <string.h>

#include <dflow/any.h>
#include <dflow/strings.h>

/* When time does not move between them, or has ended, so many timers in a row are taken to go on for ever. */
enum { MOST_IDLE_TIMERS = 1000000 };

static void add_field(df_keyed *self, df_buffer *fields, const char *name, const df_type *type, size_t offset) {
    df_buffer_append(fields, &(df_field){df_str_from_text(&self->types, name), type, offset}, sizeof(df_field));
}

const df_type *df_user_key_type(df_keyed *self) {
    const df_keyed_plan *plan = self->plan;
    const df_type *variables = plan->handlers.variables, *timers = df_timeline_type(&self->types, &df_timestamp_type);
    df_buffer fields = {0};
    add_field(self, &fields, "variables", variables, offsetof(df_user_key, variables));
    add_field(self, &fields, "timers", timers, offsetof(df_user_key, timers[DF_EVENT_TIME]));
    add_field(self, &fields, "clock_timers", timers, offsetof(df_user_key, timers[DF_CLOCK_TIME]));
    add_field(self, &fields, "latest_time", &df_timestamp_type, offsetof(df_user_key, latest_time));
    if (!plan->key) {
        add_field(self, &fields, "watermark_seen", &df_timestamp_type, offsetof(df_user_key, watermark_seen));
        add_field(self, &fields, "has_opened", &df_bool_type, offsetof(df_user_key, has_opened));
    }
    size_t offset = sizeof(df_user_key) + df_aligned_size(variables->size);
    for (uint32_t i = 0; i < df_waiting_count(plan); i++, offset += sizeof(df_timeline))
        add_field(self, &fields, df_arena_printf(&self->types, "waiting_%u", i + 1), df_held_rows_type(self, i),
                  offset);
    for (size_t i = 0; i < df_expiry_count(plan); i++, offset += sizeof(df_expiry))
        if (plan->handlers.ttls[i])
            add_field(self, &fields, df_arena_printf(&self->types, "%s_expires", variables->fields[i].name.data),
                      df_optional_type(&self->types, &df_timestamp_type, sizeof(df_expiry)), offset);
    const df_type *type =
        df_record_type(&self->types, offset, (const df_field *)fields.data, fields.size / sizeof(df_field));
    df_buffer_free(&fields);
    return type;
}

static void reset_variable(df_keyed *self, df_user_key *own, size_t index) {
    const df_handlers *handlers = &self->plan->handlers;
    const df_field *field = &handlers->variables->fields[index];
    memcpy(own->variables + field->offset, (const char *)handlers->first_values + field->offset, field->type->size);
    df_any_keep(df_state_arena(self), field->type, own->variables + field->offset);
    if (handlers->ttls) df_expiries(self, own)[index] = (df_expiry){0};
}

static void reset_variables(df_keyed *self, df_user_key *own) {
    for (size_t i = 0; i < self->plan->handlers.variables->field_count; i++) reset_variable(self, own, i);
}

df_entry *df_user_entry(df_keyed *self, df_key key) {
    df_entry *entry = df_store_find(&self->store, key);
    if (entry) return entry;
    entry = df_store_add(&self->store, key);
    df_user_key *own = df_entry_state(entry);
    own->watermark_seen = own->latest_time = DF_START_OF_TIME;
    reset_variables(self, own);
    return entry;
}

void df_expire_variables(df_keyed *self, df_user_key *own, int64_t now) {
    for (size_t i = 0; i < df_expiry_count(self->plan); i++)
        if (df_expiries(self, own)[i].is_set && df_expiries(self, own)[i].at <= now) reset_variable(self, own, i);
}

bool df_user_key_is_unused(const df_keyed *self, const df_user_key *own) {
    const df_handlers *handlers = &self->plan->handlers;
    bool is_unused =
        df_timeline_is_empty(&own->timers[DF_EVENT_TIME]) && df_timeline_is_empty(&own->timers[DF_CLOCK_TIME]);
    for (uint32_t i = 0; is_unused && i < df_waiting_count(self->plan); i++)
        is_unused = df_timeline_is_empty(&df_waiting_rows(self, own)[i]);
    return is_unused && df_any_equal(handlers->variables, own->variables, handlers->first_values);
}

/* What handlers call. */

static df_keyed *operator_of(df_handling *handling) { return ((df_user_call *)handling)->self; }
static df_user_key *key_of(df_handling *handling) { return df_entry_state(((df_user_call *)handling)->entry); }

static bool is_set(const df_timeline *timers, int64_t at, df_spot *spot) {
    *spot = df_timeline_from(timers, sizeof at, at);
    const int64_t *found = df_timeline_at(timers, sizeof at, *spot);
    return found && *found == at;
}

static bool set_timer(df_handling *handling, df_time_kind kind, int64_t at) {
    if (at < -2 * DF_TIME_LIMIT || at > 2 * DF_TIME_LIMIT)
        return df_fault(&handling->stage->context, "a timer must be within 73,000 years of 1970");
    df_timeline *timers = &key_of(handling)->timers[kind];
    if (at <= ((df_user_call *)handling)->idle_until && ++key_of(handling)->idle_timer_count > MOST_IDLE_TIMERS)
        return df_fault(&handling->stage->context,
                        "the timers of one key have set each other %d times with no end in sight; all timers fire when "
                        "input ends, so at some point one must set no other",
                        MOST_IDLE_TIMERS);
    df_spot spot;
    if (!is_set(timers, at, &spot)) *(int64_t *)df_timeline_insert(handling->arena, timers, sizeof at, &spot) = at;
    return true;
}

bool df_set_timer(df_handling *handling, int64_t at) { return set_timer(handling, DF_EVENT_TIME, at); }
bool df_set_clock_timer(df_handling *handling, int64_t at) { return set_timer(handling, DF_CLOCK_TIME, at); }

void df_cancel_timer(df_handling *handling, int64_t at) {
    df_timeline *timers = &key_of(handling)->timers[DF_EVENT_TIME];
    df_spot spot;
    if (is_set(timers, at, &spot)) df_timeline_remove(timers, sizeof at, spot);
}

void df_clear_state(df_handling *handling) {
    df_user_key *own = key_of(handling);
    own->timers[DF_EVENT_TIME] = own->timers[DF_CLOCK_TIME] = (df_timeline){0};
    reset_variables(operator_of(handling), own);
}

void df_note_write(df_handling *handling, size_t variable) {
    df_keyed *self = operator_of(handling);
    df_expiry *expiry = &df_expiries(self, key_of(handling))[variable];
    int64_t next = ((df_user_call *)handling)->written_at + self->plan->handlers.ttls[variable];
    *expiry = (df_expiry){expiry->is_set ? df_greatest(expiry->at, next) : next, true};
}
