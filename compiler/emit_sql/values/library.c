/* The library's functions that are written in C. */
#include <string.h>

#include "compiler/emit_sql/values/values.h"

typedef struct Call {
    Writer *writer;
    const Dialect *dialect;
    const Type *type;
    const Sql *arguments;
    const char *name;
} Call;

/* The engines count in 32 bits. */
enum { LONGEST_TEXT = 1 << 30 };

static const char white_space[] = " \t\n\v\f\r\xc2\x85\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007"
                                  "\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000";

static Sql of_one(Call call, const char *form) { return SQL(call.writer, call.type, form, call.arguments[0]); }

static Sql of_two(Call call, const char *form) {
    return SQL(call.writer, call.type, form, call.arguments[0], call.arguments[1]);
}

static Sql guarded(Call call, size_t argument, const char *faults, const char *message) {
    Sql value = sql_share(call.writer, call.arguments[argument]);
    sql_guard(call.writer, SQL(call.writer, call.writer->boolean, faults, value), message);
    return value;
}

static Sql write_lower(Call call) { return of_one(call, call.dialect->lower); }
static Sql write_upper(Call call) { return of_one(call, call.dialect->upper); }
static Sql write_starts_with(Call call) { return of_two(call, call.dialect->starts_with); }
static Sql write_ends_with(Call call) { return of_two(call, call.dialect->ends_with); }
static Sql write_join(Call call) { return of_two(call, call.dialect->join); }
static Sql write_contains(Call call) { return of_two(call, "contains($1, $2)"); }
static Sql write_length(Call call) { return of_one(call, "length($1)::BIGINT"); }
static Sql write_bytes_length(Call call) { return sql_floor_divide(call.writer, write_length(call), 2); }

static Sql write_trim(Call call) {
    return SQL(call.writer, call.type, call.dialect->trim, call.arguments[0], sql_string(call.writer, white_space));
}

static Sql write_replace(Call call) {
    return sql_form(call.writer, call.type, "replace($1, $2, $3)", 3, call.arguments);
}

static Sql write_split(Call call) {
    Writer *writer = call.writer;
    const IrExpr *known = call.arguments[1].constant;
    if (known && known->constant.text.size) return of_two(call, call.dialect->split);
    Sql text = sql_share(writer, call.arguments[0]), separator = sql_share(writer, call.arguments[1]);
    /* An empty text is one empty part. */
    Sql code_points =
        SQL(writer, call.type, call.dialect->all_matches, text, sql_string(writer, "(?s).|\\A\\z"), sql_syntax("0"));
    if (known) return code_points;
    return sql_choose(writer, SQL(writer, writer->boolean, "$1 = ''", separator), code_points,
                      SQL(writer, call.type, call.dialect->split, text, separator));
}

static Sql count_of_code_points(Call call, size_t argument) {
    const IrExpr *known = call.arguments[argument].constant;
    if (known && known->constant.integer >= 0)
        return sql_number(call.writer, known->constant.integer < LONGEST_TEXT ? known->constant.integer : LONGEST_TEXT);
    Sql count = guarded(call, argument, "$1 < 0", "`substring` takes no negative start or length");
    return SQL(call.writer, count.type, "least($1, $2)::INT", count, sql_number(call.writer, LONGEST_TEXT));
}

static Sql write_substring(Call call) {
    Sql start = count_of_code_points(call, 1), length = count_of_code_points(call, 2);
    return SQL(call.writer, call.type, call.dialect->substring, call.arguments[0], start, length);
}

static Sql write_sha256(Call call) {
    Sql text = call.arguments[0];
    if (text.type->kind == TYPE_BYTES) text = SQL(call.writer, text.type, "unhex($1)", text);
    return SQL(call.writer, call.type, call.dialect->sha256, text);
}

static Sql write_json_text(Call call) { return call.arguments[0]; }
static Sql write_escaped(Call call) { return sql_bytes_text(call.writer, call.arguments[0], false); }

static Sql write_matches(Call call) { return sql_matches(call.writer, call.arguments[0], call.arguments[1]); }
static Sql write_captures(Call call) { return sql_captures(call.writer, call.arguments[0], call.arguments[1]); }
static Sql write_extract(Call call) {
    return sql_extract(call.writer, call.arguments[0], call.arguments[1], call.arguments[2]);
}

static Sql write_sqrt(Call call) {
    return SQL(call.writer, call.type, "sqrt($1)", guarded(call, 0, "$1 < 0", "`sqrt` of a negative number"));
}

static Sql write_log(Call call) {
    return SQL(call.writer, call.type, "ln($1)", guarded(call, 0, "$1 <= 0", "`log` of a number that is not above 0"));
}

static Sql write_pow(Call call) { return sql_finite(call.writer, of_two(call, "pow($1, $2)")); }

static Sql write_range(Call call) {
    Writer *writer = call.writer;
    Sql from = sql_share(writer, call.arguments[0]), to = sql_share(writer, call.arguments[1]);
    sql_guard(
        writer,
        SQL(writer, writer->boolean, "$2::$3 - $1 > 100000000", from, to, sql_syntax(call.dialect->wide_int_type)),
        "a range of more than 100,000,000");
    return SQL(writer, call.type, call.dialect->range, from, to);
}

static Sql write_millis(Call call) { return sql_floor_divide(call.writer, call.arguments[0], DF_MILLISECOND); }
static Sql write_seconds(Call call) { return sql_floor_divide(call.writer, call.arguments[0], DF_SECOND); }

static Sql write_time_part(Call call) {
    Sql local = sql_to_local(call.writer, sql_zone(call.writer, call.arguments[1]), call.arguments[0]);
    return sql_time_part(call.writer, call.name, local);
}

static Sql write_by_time_pattern(Call call) {
    const char *pattern = sql_require_text(call.writer, call.arguments[1], "a time pattern");
    Zone zone = sql_zone(call.writer, call.arguments[2]);
    return (call.type->kind == TYPE_STRING ? sql_format_time : sql_parse_time)(call.writer, call.arguments[0],
                                                                               pattern ? pattern : "%Y", zone);
}

static const struct {
    const char *symbol;
    Sql (*write)(Call call);
} functions[] = {
    {"df_str_length", write_length},
    {"df_bytes_length", write_bytes_length},
    {"df_str_lower", write_lower},
    {"df_str_upper", write_upper},
    {"df_str_trim", write_trim},
    {"df_str_split", write_split},
    {"df_str_join", write_join},
    {"df_str_contains", write_contains},
    {"df_str_starts_with", write_starts_with},
    {"df_str_ends_with", write_ends_with},
    {"df_str_replace", write_replace},
    {"df_str_substring", write_substring},
    {"df_str_sha256", write_sha256},
    {"df_bytes_to_str", write_json_text},
    {"df_bytes_to_escaped_str", write_escaped},
    {"df_pattern_matches", write_matches},
    {"df_pattern_extract", write_extract},
    {"df_pattern_captures", write_captures},
    {"df_float_sqrt", write_sqrt},
    {"df_float_log", write_log},
    {"df_float_pow", write_pow},
    {"df_list_range", write_range},
    {"df_time_to_millis", write_millis},
    {"df_time_to_seconds", write_seconds},
    {"df_time_year", write_time_part},
    {"df_time_month", write_time_part},
    {"df_time_day", write_time_part},
    {"df_time_hour", write_time_part},
    {"df_time_minute", write_time_part},
    {"df_time_print", write_by_time_pattern},
    {"df_time_parse", write_by_time_pattern},
};

Sql sql_call_runtime(Writer *writer, const IrFunction *function, const Sql *arguments) {
    for (size_t i = 0; i < DF_COUNT(functions); i++)
        if (!strcmp(functions[i].symbol, function->symbol))
            return functions[i].write((Call){writer, writer->dialect, function->result, arguments, function->name});
    if (!strncmp(function->symbol, "df_json_", strlen("df_json_")))
        return sql_refuse(writer, function->result, "read a `json` value; declare the fields in the source's type");
    return sql_refuse(writer, function->result, "compute `%s`", function->name);
}
