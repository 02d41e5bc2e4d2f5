/* The state of one instance, whichever store it came from. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/files.h"
#include "runtime/checkpoint/reader.h"
#include "runtime/checkpoint/soundness.h"
#include "runtime/state/spill.h"

/* For a job that keeps its own state in memory, or for `dflow state`. */
enum { READING_BUDGET = 64 << 20, VALUE_BYTES_AT_ONCE = 1 << 20 };

typedef struct local_file {
    const char *path;
    int descriptor;
} local_file;

static bool cannot_unpack(const local_file *file, df_status *status) {
    return df_fail(status, DF_OUTSIDE, "cannot write %s: %s", file->path, strerror(errno));
}

static bool write_local(void *file, df_str bytes, df_status *status) {
    return df_write_all(((local_file *)file)->descriptor, bytes.data, bytes.size) || cannot_unpack(file, status);
}

static bool unpack_file(df_checkpoint *checkpoint, const df_stored_file *stored, const char *folder,
                        df_status *status) {
    local_file file = {df_path_join(&checkpoint->arena, folder, df_path_name(stored->local_name.data)), -1};
    if (df_make_folders(folder, 0700)) file.descriptor = open(file.path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
    if (file.descriptor < 0) return cannot_unpack(&file, status);
    bool unpacked = df_checkpoint_read_file(checkpoint, stored, write_local, &file, status);
    return (close(file.descriptor) == 0 || cannot_unpack(&file, status)) && unpacked;
}

static bool give(const df_checkpoint *checkpoint, df_state_reading reading, uint32_t group, df_cursor values,
                 df_status *status) {
    if (df_is_sound_state(values, reading.type)) return reading.take(reading.taker, group, values, status);
    return df_fail(status, DF_BAD_DATA, "checkpoint-%" PRId64 " in %s is damaged: its state does not follow its schema",
                   checkpoint->manifest.number, checkpoint->catalog->storage->place);
}

typedef struct gatherer {
    const df_checkpoint *checkpoint;
    df_state_reading reading;
    uint32_t group;
    df_buffer values;
    df_status *status;
} gatherer;

static bool hand_over(gatherer *self) {
    df_cursor values = df_cursor_over(&self->values);
    self->values.size = 0;
    return !df_cursor_more(&values) || give(self->checkpoint, self->reading, self->group, values, self->status);
}

static bool gather(void *context, df_str key, df_str value) {
    gatherer *self = context;
    if (key.data[0] != DF_DISK_ENTRY) return false;
    uint32_t group = df_key_group(df_load64(value.data));
    if ((group != self->group || self->values.size >= VALUE_BYTES_AT_ONCE) && !hand_over(self)) return false;
    self->group = group;
    df_buffer_append(&self->values, value.data, value.size);
    return true;
}

static bool read_database(df_checkpoint *checkpoint, const df_stored_instance *instance, df_state_reading reading,
                          df_status *status) {
    if (!*reading.site)
        *reading.site = df_disk_site_open(reading.folder, (df_disk_budget){READING_BUDGET, .store_count = 1}, status);
    if (!*reading.site) return false;
    const char *folder = df_disk_site_new_folder(*reading.site, &checkpoint->arena);
    DF_FOR_EACH (df_stored_file, file, instance->files)
        if (!unpack_file(checkpoint, file, folder, status)) return false;
    df_disk *disk = df_disk_open(*reading.site, folder, status);
    gatherer self = {checkpoint, reading, .status = status};
    bool read = disk && df_disk_scan(disk, (df_str){(char[]){DF_DISK_ENTRY}, 1}, gather, &self, status) &&
                !status->code && hand_over(&self);
    df_disk_close(disk);
    df_buffer_free(&self.values);
    return read;
}

bool df_checkpoint_read_state(df_checkpoint *checkpoint, const df_stored_instance *instance, df_state_reading reading,
                              df_status *status) {
    if (instance->is_on_disk) return read_database(checkpoint, instance, reading, status);
    DF_FOR_EACH (df_section, section, instance->sections) {
        df_cursor values;
        if (!df_checkpoint_read_section(checkpoint, section, &values, status) ||
            !give(checkpoint, reading, (uint32_t)section->index, values, status))
            return false;
    }
    return true;
}
