/* Compiling a strftime pattern. */
#include "runtime/values/time/format.h"

#include <dflow/buffer.h>

#include "runtime/values/messages.h"

enum { STEP_ROOM = 24 }; /* No step writes more, scribbles included. */

static const df_time_names months = {1,
                                     12,
                                     {"January", "February", "March", "April", "May", "June", "July", "August",
                                      "September", "October", "November", "December"}};
static const df_time_names weekdays = {
    0, 7, {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}};
static const df_time_names upper_halves = {0, 2, {"AM", "PM"}}, lower_halves = {0, 2, {"am", "pm"}};

/* A letter with no entry has the kind DF_STEP_BYTE and no byte. */
static const df_time_step directives[128] = {
    ['Y'] = {DF_STEP_NUMBER, DF_FIELD_YEAR, 4, '0', NULL},
    ['y'] = {DF_STEP_NUMBER, DF_FIELD_SHORT_YEAR, 2, '0', NULL},
    ['C'] = {DF_STEP_NUMBER, DF_FIELD_CENTURY, 2, '0', NULL},
    ['m'] = {DF_STEP_NUMBER, DF_FIELD_MONTH, 2, '0', NULL},
    ['d'] = {DF_STEP_NUMBER, DF_FIELD_DAY, 2, '0', NULL},
    ['e'] = {DF_STEP_NUMBER, DF_FIELD_DAY, 2, ' ', NULL},
    ['j'] = {DF_STEP_NUMBER, DF_FIELD_DAY_OF_YEAR, 3, '0', NULL},
    ['w'] = {DF_STEP_NUMBER, DF_FIELD_WEEKDAY, 1, '0', NULL},
    ['u'] = {DF_STEP_NUMBER, DF_FIELD_ISO_WEEKDAY, 1, '0', NULL},
    ['U'] = {DF_STEP_NUMBER, DF_FIELD_SUNDAY_WEEK, 2, '0', NULL},
    ['W'] = {DF_STEP_NUMBER, DF_FIELD_MONDAY_WEEK, 2, '0', NULL},
    ['V'] = {DF_STEP_NUMBER, DF_FIELD_ISO_WEEK, 2, '0', NULL},
    ['G'] = {DF_STEP_NUMBER, DF_FIELD_ISO_YEAR, 4, '0', NULL},
    ['g'] = {DF_STEP_NUMBER, DF_FIELD_SHORT_ISO_YEAR, 2, '0', NULL},
    ['H'] = {DF_STEP_NUMBER, DF_FIELD_HOUR, 2, '0', NULL},
    ['k'] = {DF_STEP_NUMBER, DF_FIELD_HOUR, 2, ' ', NULL},
    ['I'] = {DF_STEP_NUMBER, DF_FIELD_HOUR_OF_12, 2, '0', NULL},
    ['l'] = {DF_STEP_NUMBER, DF_FIELD_HOUR_OF_12, 2, ' ', NULL},
    ['M'] = {DF_STEP_NUMBER, DF_FIELD_MINUTE, 2, '0', NULL},
    ['S'] = {DF_STEP_NUMBER, DF_FIELD_SECOND, 2, '0', NULL},
    ['B'] = {DF_STEP_NAME, DF_FIELD_MONTH, 0, 0, &months},
    ['b'] = {DF_STEP_NAME, DF_FIELD_MONTH, 3, 0, &months},
    ['h'] = {DF_STEP_NAME, DF_FIELD_MONTH, 3, 0, &months},
    ['A'] = {DF_STEP_NAME, DF_FIELD_WEEKDAY, 0, 0, &weekdays},
    ['a'] = {DF_STEP_NAME, DF_FIELD_WEEKDAY, 3, 0, &weekdays},
    ['p'] = {DF_STEP_NAME, DF_FIELD_AFTERNOON, 0, 0, &upper_halves},
    ['P'] = {DF_STEP_NAME, DF_FIELD_AFTERNOON, 0, 0, &lower_halves},
    ['f'] = {DF_STEP_FRACTION, DF_FIELD_MICROSECOND, 6, 0, NULL},
    ['s'] = {.kind = DF_STEP_EPOCH_SECONDS, .field = DF_FIELD_EPOCH_SECONDS},
    ['z'] = {.kind = DF_STEP_OFFSET, .field = DF_FIELD_OFFSET},
    ['Z'] = {.kind = DF_STEP_ZONE, .field = DF_FIELD_OFFSET},
    ['%'] = {.byte = '%'},
    ['n'] = {.byte = '\n'},
    ['t'] = {.byte = '\t'},
};

static const char *const shorthands[128] = {
    ['F'] = "%Y-%m-%d", ['T'] = "%H:%M:%S", ['X'] = "%H:%M:%S",    ['R'] = "%H:%M",
    ['D'] = "%m/%d/%y", ['x'] = "%m/%d/%y", ['r'] = "%I:%M:%S %p", ['c'] = "%a %b %e %H:%M:%S %Y",
};

static bool apply_flag(df_time_step *step, int flag) {
    if (step->kind == DF_STEP_NUMBER && strchr("-_0", flag))
        step->byte = (char)(flag == '-' ? 0 : flag == '_' ? ' ' : '0');
    else if (step->kind == DF_STEP_FRACTION && flag >= '1' && flag <= '9')
        step->width = flag - '0';
    else if (step->kind == DF_STEP_OFFSET && flag == ':')
        step->byte = ':';
    else
        return false;
    return true;
}

static bool add_steps(df_buffer *steps, df_scanner in, df_str *unknown);

/* Reads what follows a `%`. */
static bool add_directive(df_buffer *steps, df_scanner *in, df_str *unknown) {
    int next = df_scan_peek(in);
    int flag = df_is_digit(next) || next == '-' || next == '_' || next == ':' ? *in->next++ : 0;
    if (df_scan_ended(in)) return false;
    uint32_t letter = df_utf8_decode(&in->next);
    if (letter >= DF_COUNT(directives)) return false;
    const char *shorthand = shorthands[letter];
    if (shorthand) return !flag && add_steps(steps, (df_scanner){shorthand, strchr(shorthand, '\0')}, unknown);

    df_time_step step = directives[letter];
    if ((step.kind == DF_STEP_BYTE && !step.byte) || (flag && !apply_flag(&step, flag))) return false;
    df_buffer_append(steps, &step, sizeof step);
    return true;
}

static bool add_steps(df_buffer *steps, df_scanner in, df_str *unknown) {
    while (!df_scan_ended(&in)) {
        const char *start = in.next++;
        if (*start != '%') {
            df_buffer_append(steps, &(df_time_step){.byte = *start}, sizeof(df_time_step));
        } else if (!add_directive(steps, &in, unknown)) {
            *unknown = df_scan_since(&in, start);
            return false;
        }
    }
    return true;
}

static df_time_layout find_layout(const df_time_format *format) {
    df_time_layout layout = {.starts = {-1, -1, -1, -1, -1, -1}};
    for (const df_time_step *step = format->steps; step < format->steps + format->step_count; step++) {
        bool is_number = step->kind == DF_STEP_NUMBER && (int)step->field < DF_LAYOUT_FIELDS;
        size_t size = is_number ? (size_t)step->width : 1;
        if ((!is_number && step->kind != DF_STEP_BYTE) || layout.size + size > DF_LAYOUT_BYTES)
            return (df_time_layout){0};
        if (is_number) layout.starts[step->field] = (int)layout.size;
        memset(layout.shape + layout.size, is_number ? '0' : step->byte, size);
        memset((is_number ? layout.digits : layout.bytes) + layout.size, 0xff, size);
        layout.size += size;
    }
    return layout;
}

const df_time_format *df_time_format_compile(df_arena *arena, df_str pattern, const char **problem) {
    df_buffer steps = {0};
    df_str unknown;
    df_time_format *format = NULL;
    if (add_steps(&steps, df_scan(pattern), &unknown)) {
        void *kept = df_arena_allocate(arena, steps.size);
        if (steps.size) memcpy(kept, steps.data, steps.size);
        format = DF_NEW(arena, df_time_format);
        *format = (df_time_format){.steps = kept, .step_count = steps.size / sizeof(df_time_step)};
        format->layout = find_layout(format);
    } else {
        *problem = df_arena_printf(arena, "bad time format %s: %s is not a directive", df_show_text(pattern).text,
                                   df_show_text(unknown).text);
    }
    df_buffer_free(&steps);
    return format;
}

size_t df_time_format_room(const df_time_format *format) { return format->step_count * STEP_ROOM; }

bool df_time_format_has_fraction(const df_time_format *format) {
    for (size_t i = 0; i < format->step_count; i++)
        if (format->steps[i].kind == DF_STEP_FRACTION) return true;
    return false;
}
