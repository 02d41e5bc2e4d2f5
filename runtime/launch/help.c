#include "runtime/launch/help.h"

#include "runtime/base/files.h"

/* Ends the line that started at `line_start`, whose term has been written. */
static void write_description(df_buffer *text, size_t line_start, const char *description, const char *note) {
    enum { COLUMN = 28 };
    size_t width = text->size - line_start;
    df_buffer_printf(text, "%*s", width + 2 < COLUMN ? (int)(COLUMN - width) : 2, "");
    for (const char *at = description ? description : ""; *at; at++) df_buffer_append(text, *at == '\n' ? " " : at, 1);
    df_buffer_printf(text, "%s%s", description && *note ? " " : "", note);
}

static void write_param(df_buffer *text, const df_param *param) {
    size_t start = text->size;
    df_buffer_printf(text, "  %s=<%s>", param->name, param->type_name);
    bool has_default = param->default_text || param->environment;
    write_description(text, start, param->documentation, has_default ? "(default: " : "(required");
    if (param->environment) df_buffer_printf(text, "$%s", param->environment);
    df_buffer_printf(text, "%s)\n", param->default_text ? param->default_text + (*param->default_text == '@') : "");
}

static void write_flag(df_buffer *text, const df_flag *flag) {
    size_t start = text->size;
    df_buffer_printf(text, "  %s%s%s", flag->letter ? flag->letter : "  ", flag->letter ? ", " : "  ", flag->name);
    if (flag->value) df_buffer_printf(text, " %s", flag->value);
    write_description(text, start, flag->help, "");
    df_buffer_append_text(text, "\n");
}

void df_write_flags(df_buffer *text) {
    for (const df_flag *flag = df_known_flags; flag->name; flag++)
        if (flag->help) write_flag(text, flag);
}

static void write_help(df_buffer *text, const df_program *program, const char *command) {
    df_buffer_printf(text, "Runs the pipeline %s.\n\nUsage: %s%s [flags]\n", program->file, command,
                     program->param_count ? " [name=value...]" : "");
    if (program->param_count) df_buffer_append_text(text, "\nParams:\n");
    for (size_t i = 0; i < program->param_count; i++) write_param(text, &program->params[i]);
    df_buffer_append_text(text, "\nFlags:\n");
    df_write_flags(text);
}

void df_write_answer(df_buffer *text, const df_program *program, const df_job_flags *flags, const char *command) {
    if (flags->help)
        write_help(text, program, command);
    else
        df_buffer_printf(text, "%s, built by dflow " DFLOW_VERSION "\n", df_path_name(program->file));
}
