/* Folders are named as Hive names them, so that other tools read the values back. */
#include <dflow/partition.h>

#include <string.h>

#include <dflow/json.h>
#include <dflow/strings.h>

enum { LONGEST_FOLDER_NAME = 255 };

static void put_escaped(df_buffer *batch, df_str text) {
    unsigned char last_plain = df_utf8_valid(text) ? 0xff : 0x7f;
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (byte < ' ' || byte == 0x7f || byte > last_plain || strchr("\"#%'*/:=?\\[]^{}<>|", byte))
            df_buffer_printf(batch, "%%%02X", byte);
        else
            df_buffer_append(batch, &byte, 1);
    }
}

/* Other tools pass over names that start with these. */
static void put_field_name(df_buffer *batch, df_str name) {
    bool is_hidden = name.size && (name.data[0] == '.' || name.data[0] == '_');
    if (is_hidden) df_buffer_printf(batch, "%%%02X", name.data[0]);
    put_escaped(batch, (df_str){name.data + is_hidden, name.size - is_hidden});
}

static df_str value_text(df_context *context, const df_type *type, const void *value) {
    if (type->kind == DF_OPTIONAL && !df_optional_present(type, value)) return DF_STR("__HIVE_DEFAULT_PARTITION__");
    if (type->kind == DF_OPTIONAL) type = type->item;
    if (type->kind == DF_STRING || type->kind == DF_BYTES) return *(const df_str *)value;
    df_str json = df_json_text(context, type, value);
    return json.data[0] == '"' ? (df_str){json.data + 1, json.size - 2} : json;
}

bool df_begin_partitioned_row(df_context *context, df_buffer *batch, const df_type *type, const void *partition,
                              const char *place) {
    size_t start = batch->size;
    df_buffer_extend(batch, sizeof(df_partition_head));
    for (const df_field *field = type->fields; field != type->fields + type->field_count; field++) {
        size_t name_start = batch->size;
        put_field_name(batch, field->name);
        df_buffer_append_text(batch, "=");
        put_escaped(batch, value_text(context, field->type, (const char *)partition + field->offset));
        if (batch->size - name_start > LONGEST_FOLDER_NAME) {
            df_fault(context, "the folder for `%.*s` would have a name of more than %d bytes", (int)field->name.size,
                     field->name.data, LONGEST_FOLDER_NAME);
            df_fault_at(context, place);
            return false;
        }
        df_buffer_append_text(batch, "/");
    }
    df_partition_head head = {.folder_size = (uint32_t)(batch->size - start - sizeof head)};
    memcpy(batch->data + start, &head, sizeof head);
    return true;
}
