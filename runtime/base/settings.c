#include <dflow/settings.h>

#include <assert.h>
#include <string.h>

const void *df_settings_find(df_settings settings, const char *name, df_kind kind) {
    for (size_t i = 0; i < settings.count; i++) {
        const df_setting *setting = &settings.items[i];
        if (strcmp(setting->name, name) != 0) continue;
        const df_type *type = setting->type;
        if (type->kind == DF_OPTIONAL) {
            if (!df_optional_present(type, setting->value)) return NULL;
            type = type->item;
        }
        assert(type->kind == kind);
        return setting->value;
    }
    return NULL;
}

char *df_settings_text(df_settings settings, const char *name, df_status *status) {
    const df_str *text = DF_SETTING(settings, name, DF_STRING, df_str);
    if (!text) return NULL;
    if (!memchr(text->data, '\0', text->size)) return memcpy(df_allocate(text->size + 1), text->data, text->size);
    df_fail(status, DF_BAD_DATA, "the %s that starts \"%s\" holds a zero byte", name, text->data);
    return NULL;
}

const char *df_argument_text(df_arena *arena, const char *argument, df_str text, df_status *status) {
    if (!memchr(text.data, '\0', text.size)) return df_arena_text(arena, text.data, text.size);
    df_fail(status, DF_BAD_USAGE, "`%s` cannot hold a zero byte", argument);
    return NULL;
}
