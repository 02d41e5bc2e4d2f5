#include "compiler/emit_sql/dialects/dialect.h"

static const FileAccess spark_files = {
    .whole_directory = "$1",
    .column = "$3 $4",
    .delimiter = ", sep $1",
    .read_csv = "CREATE TEMPORARY VIEW $1\nUSING csv OPTIONS (path $2, recursiveFileLookup true, header true, "
                "enforceSchema false, escape '\"', mode 'FAILFAST'$4)",
    .read_bare_csv = "CREATE TEMPORARY VIEW $1 ($3)\n"
                     "USING csv OPTIONS (path $2, recursiveFileLookup true, escape '\"', mode 'FAILFAST'$4)",
    .read_json = "CREATE TEMPORARY VIEW $1 ($3)\n"
                 "USING json OPTIONS (path $2, recursiveFileLookup true, mode 'FAILFAST'$4)",
    .read_lines = "CREATE TEMPORARY VIEW $1 ($3)\nUSING text OPTIONS (path $2, recursiveFileLookup true)",
    .read_parquet = "SET spark.sql.sources.partitionColumnTypeInference.enabled = false;\n"
                    "CREATE TEMPORARY VIEW $1\nUSING parquet OPTIONS (path $2)",
    .json_array_option = ", multiLine true",
    .json_lines_option = "",
    .read_timestamp = "unix_micros($1::TIMESTAMP)",
    .row_number = "row_number() OVER (ORDER BY _read)",
    .row_order = "struct(input_file_name(), input_file_block_start(), monotonically_increasing_id()) AS _read",

    .print = "$1",
    .write_file = "INSERT OVERWRITE DIRECTORY $2 USING $3\n$1",
    .csv_options = "csv OPTIONS (header $1, sep $2, escape '\"', emptyValue '', ignoreLeadingWhiteSpace false, "
                   "ignoreTrailingWhiteSpace false)",
    .json_options = "json OPTIONS (ignoreNullFields false)",
    .lines_options = "text",
    .parquet_options = "parquet OPTIONS (compression $1)",
    .instant = "timestamp_micros($1)",
    .named_field = "$1, $2",
    .print_json = "to_json(struct($1), map('ignoreNullFields', 'false'))",
};

const Dialect spark_dialect = {
    .name = "spark",
    .title = "Spark",
    .settings = "SET spark.sql.ansi.enabled = true;\n"
                "SET spark.sql.decimalOperations.allowPrecisionLoss = false;\n"
                "SET spark.sql.session.timeZone = UTC;\n",
    .helpers = (const Helper[]){{0}},

    .quote = '`',
    .has_backslash_escapes = true,
    .sorts_nulls_first = true,
    .has_java_patterns = true,
    .most_division_scale = 18,
    .string_type = "STRING",
    .wide_int_type = "DECIMAL(38,0)",
    .list_type = "ARRAY<$1>",
    .struct_type = "STRUCT<$1>",
    .struct_field_type = "$1: $2",
    .int_literal = "$1L",
    .list_literal = "array($1)",
    .struct_literal = "named_struct($1)",
    .struct_field = "'$1', $2",
    .fault = "raise_error($1)",

    .quotient = "$1 div $2",
    .modulo = "pmod($1, $2)",
    .is_not_finite = "NOT abs($1) <= 1.7976931348623157e308",
    .float_trunc = "$1 - $1 % 1",
    .float_floor = "CASE WHEN abs($1) < 1e18 THEN floor($1)::DOUBLE ELSE $1 END",
    .float_ceil = "CASE WHEN abs($1) < 1e18 THEN ceil($1)::DOUBLE ELSE $1 END",
    .float_text = "CASE WHEN abs($1) >= 1e-4 AND abs($1) < 1e16 "
                  "THEN regexp_replace($1::DECIMAL(38,21)::STRING, '(?<=[.][0-9]{1,21})0+$$', '') "
                  "ELSE replace(lower($1::STRING), '.0e', 'e') END",
    .float_round = "round($1, $2)",
    .decimal_text = "CASE WHEN abs($2) < $3 THEN '0' ELSE $1 END",
    /* Spark's own `/` rounds at the 18th digit, and rounding that again could be wrong. */
    .decimal_divide = "(((abs($1) - abs($1 % $2)) / abs($2))::$5 + "
                      "((abs($1 % $2) * $3 * 2 + abs($2)) div (abs($2) * 2)) * $4)::$5 * "
                      "CASE WHEN ($1 < 0) = ($2 < 0) THEN 1 ELSE -1 END",
    .decimal_quotient = "(($1 - $1 % $2) / $2)::$T",

    .lower = "lower($1)",
    .upper = "upper($1)",
    .trim = "btrim($1, $2)",
    .starts_with = "startswith($1, $2)",
    .ends_with = "endswith($1, $2)",
    .substring = "substring($1, $2 + 1, $3)",
    .join = "array_join($1, $2)",
    .split = "split($1, regexp_replace($2, '[!-/:-@\\\\[-`{-~]', '\\\\\\\\$$0'))",
    .sha256 = "sha2($1, 256)",
    .to_hex = "lower(hex($1))",
    .from_hex = "unhex($1)::STRING",
    .is_utf8_hex = "is_valid_utf8(unhex($1)::STRING)",
    .matches = "regexp_like($1, $2)",
    .replace_matches = "regexp_replace($1, $2, $3)",
    .all_matches = "regexp_extract_all($1, $2, $3)",
    .group_reference = "$$$1",

    .lambda = "$1 -> $2",
    .lambda_of_two = "($1, $2) -> $3",
    .first_index = "0",
    .transform = "transform($1, $2)",
    .filter = "filter($1, $2)",
    .fold = "aggregate($1, $2, ($3, $4) -> $5)",
    .fold_state = "$1",
    .fold_item = "$1",
    .item = "$1[$2]",
    .first_or_null = "get($1, 0)",
    .length = "size($1)::BIGINT",
    .concat = "concat($1, $2)",
    .slice = "slice($1, 1, $2)",
    .sort = "sort_array($1)",
    .reverse = "reverse($1)",
    .contains = "array_contains($1, $2)",
    .has_null = "exists($1, $x -> $x IS NULL)",
    .range = "CASE WHEN $1 < $2 THEN sequence($1, $2 - 1) ELSE array() END",

    .timestamp = "timestamp_micros($1)",
    .microseconds = "unix_micros($1)",
    .date_start = "unix_date(make_date($1, $2, $3)) * 86400000000",
    .to_local = "unix_micros(from_utc_timestamp(timestamp_micros($1), $2))",
    .from_local = "unix_micros(to_utc_timestamp(timestamp_micros($1), $2))",
    .format_time = "date_format($1, $2)",
    .time_directives = {"yyyy", "MM", "dd", "HH", "mm", "ss", "yy", "DDD", "hh", "MMM", "MMMM", "EEE", "EEEE", "a"},

    .collect = "collect_list(CASE WHEN $2 THEN $1 END)$3",
    .count_distinct_over = "size(collect_set($1)$2)::BIGINT",
    .last_present = "last_value($1, true)$2",
    .explode = "explode($1) AS _each",
    .explode_numbered = "posexplode($1) AS (_index, _each)",

    .create_view = "CREATE TEMPORARY VIEW $1 AS",
    .create_table = "CACHE TABLE $1 AS",
    .read_staged = "CREATE TEMPORARY VIEW $1 (`row` $3, position BIGINT)\n"
                   "USING json OPTIONS (path $2, mode 'FAILFAST')",
    .write_staged = "INSERT OVERWRITE DIRECTORY $2 USING json\n$1",
    .files = &spark_files,
};
