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
