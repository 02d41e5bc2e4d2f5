#include "runtime/operators/keyed/operator.h"

int64_t df_ttl_now(const df_keyed *self, df_stamp stamp) {
    if (!self->plan->is_timed) return self->clock;
    return self->rows_tell_time ? df_stamp_moment(stamp) : self->stage.watermark;
}

bool df_expire_entry(df_keyed *self, df_entry *entry) {
    if (self->plan->kind->on_expiry && !self->plan->kind->on_expiry(self, entry)) return false;
    df_store_remove(&self->store, entry);
    return true;
}

bool df_find_entry(df_keyed *self, const df_keyed_row *row, df_entry **entry) {
    df_entry *found = *entry = df_store_find(&self->store, row->key);
    if (!found || found->expires == DF_END_OF_TIME || found->expires > df_ttl_now(self, row->stamp)) return true;
    *entry = NULL;
    return df_expire_entry(self, found);
}

void df_renew_entry(df_keyed *self, df_entry *entry, df_stamp stamp) {
    if (!self->plan->ttl) return;
    int64_t expires = (self->plan->is_timed ? df_stamp_moment(stamp) : self->clock) + self->plan->ttl;
    entry->expires = entry->expires == DF_END_OF_TIME ? expires : df_greatest(entry->expires, expires);
    df_store_wake_at(&self->store, entry, df_ttl_kind(self), entry->expires);
}

df_entry *df_write_entry(df_keyed *self, const df_keyed_row *row, bool *is_new) {
    df_entry *entry;
    if (!df_find_entry(self, row, &entry)) return NULL;
    if (is_new) *is_new = !entry;
    if (!entry) entry = df_store_add(&self->store, row->key);
    df_renew_entry(self, entry, row->stamp);
    return entry;
}
