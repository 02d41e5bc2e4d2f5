#include "compiler/emit_sql/dialects/dialect.h"

static const Helper helpers[] = {
    {"dflow_mod", "(x, n) AS (x % n + n) % n"},
    {"dflow_text", "(x) AS regexp_replace(x::VARCHAR, 'e\\+?(-?)0*', 'e\\1')"},
    /* DuckDB misreads a decimal that has an exponent, so the point is moved for it. Forty zeros are past any scale. */
    {"dflow_plain", "(s) AS CASE WHEN contains(lower(s), 'e') THEN regexp_extract(s, '^-?') || dflow_point(\n"
                    "  regexp_replace(s, '[eE].*|[^0-9]', '', 'g'),\n"
                    "  length(regexp_extract(s, '^[+-]?([0-9]*)', 1))\n"
                    "    + greatest(least(regexp_extract(s, '[eE](.*)', 1)::DOUBLE, 1e9), -1e9)::BIGINT) ELSE s END"},
    {"dflow_point", "(digits, place) AS CASE WHEN place <= 0 THEN '0.' || repeat('0', least(-place, 40)) || digits\n"
                    "  ELSE left(digits || repeat('0', 40), place) || '.' || substring(digits, place + 1) END"},
    /* DuckDB's own `/` of decimals gives a float. */
    {"dflow_divide", "(a, b, power) AS (sign(a) * sign(b) * (abs(dflow_digits(a)) // abs(dflow_digits(b)) * power\n"
                     "  + (abs(dflow_digits(a)) % abs(dflow_digits(b)) * power * 2 // abs(dflow_digits(b)) + 1) // 2)"
                     ")::DECIMAL(38,0)"},
    {"dflow_digits", "(x) AS replace(x::VARCHAR, '.', '')::HUGEINT"},
    /* DuckDB changes case one code point for another, whatever stands around it. */
    {"dflow_lower", "(s) AS CASE WHEN strlen(s) = length(s) THEN lower(s) ELSE lower(regexp_replace(\n"
                    "  replace(regexp_replace(s, 'Σ([\\pM\\p{Cf}\\p{Lm}''.:·’]*[\\p{Lu}\\p{Ll}\\p{Lt}])', 'σ\\1', 'g'),"
                    " 'İ', 'i' || chr(775)),\n"
                    "  '([\\p{Lu}\\p{Ll}\\p{Lt}][\\pM\\p{Cf}\\p{Lm}''.:·’]*)Σ', '\\1ς', 'g')) END"},
    {"dflow_upper",
     "(s) AS CASE WHEN strlen(s) = length(s) THEN upper(s)\n"
     "  WHEN regexp_matches(s, '[\\x{1E96}-\\x{1E9A}\\x{1F50}-\\x{1F56}\\x{1F80}-\\x{1FFC}\\x{FB13}-\\x{FB17}]')\n"
     "  THEN error('DuckDB lacks the upper case of ' || s)\n"
     "  ELSE upper(array_to_string(list_transform(string_split(s, ''), lambda c: coalesce(MAP {\n"
     "    'ß': 'ss', 'ﬀ': 'ff', 'ﬁ': 'fi', 'ﬂ': 'fl', 'ﬃ': 'ffi', 'ﬄ': 'ffl', 'ﬅ': 'st', 'ﬆ': 'st', 'ŉ': 'ʼn', "
     "'և': 'եւ',\n"
     "    chr(496): 'j' || chr(780), chr(912): 'ι' || chr(776) || chr(769), chr(944): 'υ' || chr(776) || chr(769)\n"
     "  }[c], c)), '')) END"},
    {0},
};

/* Left to itself, DuckDB would guess at quotes and comments, and take a field from a `field=value/` folder. */
#define AS_IN_FILE "hive_partitioning = false"
#define AS_CSV "quote = '\"', escape = '\"', comment = '', " AS_IN_FILE

static const FileAccess duckdb_files = {
    .standard_input = "/dev/stdin",
    .whole_directory = "$1/**/[!._]*",
    .column = "$1: $2",
    .delimiter = ", delim = $1",
    .read_csv = "CREATE TEMP VIEW $1 AS\n"
                "FROM read_csv($2, header = true, all_varchar = true, " AS_CSV "$4)",
    .read_bare_csv = "CREATE TEMP VIEW $1 AS\nFROM read_csv($2, header = false, columns = {$3}, " AS_CSV "$4)",
    .read_json = "CREATE TEMP VIEW $1 AS\nFROM read_json($2, columns = {$3}, " AS_IN_FILE "$4)",
    .read_lines =
        "CREATE TEMP VIEW $1 AS\n"
        "FROM read_csv($2, auto_detect = false, header = false, delim = chr(1), quote = '', columns = {$3}, " AS_IN_FILE
        ")",
    .read_parquet = "CREATE TEMP VIEW $1 AS\nFROM read_parquet($2, hive_types_autocast = false)",
    .json_array_option = "",
    .json_lines_option = ", format = 'newline_delimited'",
    .read_timestamp = "epoch_us($1::TIMESTAMPTZ)",
    .row_number = "row_number() OVER ()",

    .print = "COPY (\n$1\n) TO '/dev/stdout' ($3)",
    .write_file = "COPY (\n$1\n) TO $2 ($3)",
    .write_directory = "COPY (\n$1\n) TO $2 ($3, PER_THREAD_OUTPUT, APPEND)",
    .csv_options = "FORMAT csv, HEADER $1, DELIMITER $2",
    .json_options = "FORMAT json",
    .lines_options = "FORMAT csv, HEADER false, QUOTE ''",
    .parquet_options = "FORMAT parquet, COMPRESSION $1",
    .instant = "make_timestamptz($1)",
    .named_field = "$1: $2",
};

const Dialect duckdb_dialect = {
    .name = "duckdb",
    .title = "DuckDB",
    .settings = "SET TimeZone = 'UTC';\n",
    .helpers = helpers,

    .quote = '"',
    .most_division_scale = 38,
    .string_type = "VARCHAR",
    .wide_int_type = "HUGEINT",
    .list_type = "$1[]",
    .struct_type = "STRUCT($1)",
    .struct_field_type = "$1 $2",
    .int_literal = "$1::BIGINT",
    .list_literal = "[$1]",
    .struct_literal = "{$1}",
    .struct_field = "'$1': $2",
    .fault = "error($1)",

    .quotient = "$1 // $2",
    .modulo = "dflow_mod($1, $2)",
    .is_not_finite = "NOT isfinite($1)",
    .float_trunc = "trunc($1)",
    .float_floor = "floor($1)",
    .float_ceil = "ceil($1)",
    .float_text = "dflow_text($1)",
    .float_round = "CASE WHEN abs($1) >= 1e37 / pow(10, greatest($2, 0)) THEN $1 "
                   "ELSE round($3, $2)::VARCHAR::DOUBLE END",
    .decimal_text = "dflow_plain($1)",
    .decimal_divide = "dflow_divide($1, $2, $3::HUGEINT) * $4",
    .decimal_quotient = "(dflow_digits($1) // dflow_digits($2))::$T",

    .lower = "dflow_lower($1)",
    .upper = "dflow_upper($1)",
    .trim = "trim($1, $2)",
    .starts_with = "starts_with($1, $2)",
    .ends_with = "ends_with($1, $2)",
    .substring = "substring($1, $2 + 1, $3)",
    .join = "CASE WHEN len($1) = 0 THEN '' ELSE list_reduce($1, lambda $x, $y: $x || $2 || $y) END",
    .split = "string_split($1, $2)",
    .sha256 = "sha256($1)",
    .to_hex = "lower(hex($1))",
    .from_hex = "decode(unhex($1))",
    .is_utf8_hex = "regexp_full_match($1, '([0-7].|(c[2-9a-f]|d.|e0[ab].|e[1-9a-cef][89ab].|ed[89].|"
                   "(f0[9ab].|f[1-3][89ab].|f48.)[89ab].)[89ab].)*')",
    .matches = "regexp_matches($1, $2)",
    .replace_matches = "regexp_replace($1, $2, $3, 'g')",
    .all_matches = "regexp_extract_all($1, $2, $3)",
    .group_reference = "\\$1",

    .lambda = "lambda $1: $2",
    .lambda_of_two = "lambda $1, $2: $3",
    /* Each lambda inside another doubles the time that DuckDB takes to bind a query. */
    .first_let = "[{'$1': $2}]",
    .next_let = "struct_insert($3, $1 := $2)",
    .first_index = "1",
    .transform = "list_transform($1, $2)",
    .filter = "list_filter($1, $2)",
    /* The state must have the type of the items, so each holds room for both. It goes in as the first item: given as
     * an argument of its own, it makes the lambda read the columns of other rows. */
    .fold = "list_reduce(list_concat([{'state': $2, 'item': NULL::$6}], "
            "list_transform($1, lambda $x: {'state': NULL::$T, 'item': $x})), "
            "lambda $3, $4: {'state': $5, 'item': $4.item}).state",
    .fold_state = "$1.state",
    .fold_item = "$1.item",
    .item = "$1[$2 + 1]",
    .first_or_null = "$1[1]",
    .length = "len($1)",
    .concat = "list_concat($1, $2)",
    .slice = "list_slice($1, 1, $2)",
    .sort = "list_sort($1)",
    .reverse = "list_reverse($1)",
    .contains = "list_contains($1, $2)",
    .has_null = "list_count($1) < len($1)",
    .range = "range($1, $2)",

    .timestamp = "make_timestamp($1)",
    .microseconds = "epoch_us($1)",
    .date_start = "epoch_us(make_date($1, $2, $3))",
    .to_local = "epoch_us(timezone($2, make_timestamptz($1)))",
    .from_local = "epoch_us(timezone($2, make_timestamp($1)))",
    .format_time = "strftime($1, $2)",
    .time_directives = {"%Y", "%m", "%d", "%H", "%M", "%S", "%y", "%j", "%I", "%b", "%B", "%a", "%A", "%p"},

    .collect = "coalesce(list($1) FILTER (WHERE $2)$3, [])",
    .count_distinct_over = "count(DISTINCT $1)$2",
    .last_present = "last_value($1 IGNORE NULLS)$2",
    .explode = "unnest($1) AS _each",
    .explode_numbered = "unnest($1) AS _each, generate_subscripts($1, 1) AS _index",

    .create_view = "CREATE TEMP VIEW $1 AS",
    .create_table = "CREATE TEMP TABLE $1 AS",
    .reads_decimals_as_text = true,
    .read_staged = "CREATE TEMP VIEW $1 AS\nFROM read_json($2, format = 'newline_delimited', " AS_IN_FILE ", "
                   "maximum_object_size = 134217728, columns = {'row': '$3', 'position': 'BIGINT'})",
    .write_staged = "COPY (\n$1\n) TO $2 (FORMAT json)",
    .files = &duckdb_files,
};
