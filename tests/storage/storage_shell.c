/* Lets a test call a storage, and stop or kill the process that does. Each line of input is a call, with tabs between
 * its words. Each line of output is the call's status code, a tab, and its result or message. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/files.h"
#include "runtime/storage/storage.h"

typedef struct shell {
    df_storage *storage;
    df_upload *upload;
    df_buffer result;
    df_status status;
} shell;

static void list(shell *self) {
    df_arena arena = {0};
    df_objects objects;
    if (self->storage->calls->list(self->storage, &arena, &objects, &self->status))
        for (size_t i = 0; i < objects.count; i++)
            df_buffer_printf(&self->result, "%s\t%" PRIu64 "\t", objects.items[i].name, objects.items[i].size);
    df_arena_free(&arena);
}

static void write_file(shell *self, const char *path) {
    df_buffer bytes = {0};
    if (!df_read_file(path, &bytes)) abort();
    self->storage->calls->write(self->upload, bytes.data, bytes.size, &self->status);
    df_buffer_free(&bytes);
}

static void obey(shell *self, char *line) {
    const char *verb = strsep(&line, "\t"), *name = strsep(&line, "\t"), *second = strsep(&line, "\t");
    df_storage *storage = self->storage;
    const df_storage_calls *calls = storage->calls;
    df_status *status = &self->status;
    if (!strcmp(verb, "lock")) calls->lock(storage, status);
    if (!strcmp(verb, "list")) list(self);
    if (!strcmp(verb, "read"))
        calls->read(storage, name, strtoull(second, NULL, 10), strtoull(line, NULL, 10), &self->result, status);
    if (!strcmp(verb, "remove")) calls->remove(storage, name, status);
    if (!strcmp(verb, "begin")) self->upload = calls->begin(storage, name, status);
    if (!strcmp(verb, "write")) write_file(self, name);
    if (!strcmp(verb, "prepare")) calls->prepare(self->upload, &self->result, status);
    if (!strcmp(verb, "cancel")) calls->cancel(self->upload);
    if (!strcmp(verb, "finish")) df_upload_finish(self->upload, name, status);
    if (!strcmp(verb, "publish")) calls->publish(storage, name, second, status);
    if (!strcmp(verb, "drop_unpublished")) calls->drop_unpublished(storage, status);
}

static void answer(shell *self) {
    df_buffer_append(&self->result, "", 1);
    printf("%d\t%s\n", self->status.code, self->status.code ? self->status.message : self->result.data);
    fflush(stdout);
    df_buffer_free(&self->result);
    df_status_clear(&self->status);
}

int main(int count, char **arguments) {
    if (count != 2) return DF_BAD_USAGE;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    shell self = {0};
    self.storage = df_storage_open(arguments[1], &self.status);
    answer(&self);
    if (!self.storage) return 0;
    for (char line[4096]; fgets(line, sizeof line, stdin); answer(&self)) {
        line[strcspn(line, "\n")] = '\0';
        obey(&self, line);
    }
    self.storage->calls->close(self.storage);
    return 0;
}
