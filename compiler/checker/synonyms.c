#include "compiler/checker/synonyms.h"

#include <string.h>

#include "compiler/base/words.h"

static const struct {
    NameUse use;
    const char *names, *hint;
} SYNONYMS[] = {
    {USED_AS_TYPE, "integer long bigint smallint int32 int64 i32 i64", "write `int`, which has 64 bits"},
    {USED_AS_TYPE, "double real float32 float64 f32 f64", "write `float`, which has 64 bits"},
    {USED_AS_TYPE, "number numeric money bigdecimal", "write `int`, `float`, or an exact type such as `decimal(2)`"},
    {USED_AS_TYPE, "boolean", "write `bool`"},
    {USED_AS_TYPE, "str text varchar char uuid", "write `string`"},
    {USED_AS_TYPE, "date datetime instant timestamptz", "write `timestamp`, which also reads a bare date"},
    {USED_AS_TYPE, "interval", "write `duration`"},
    {USED_AS_TYPE, "array vec vector", "write `list<T>`"},
    {USED_AS_TYPE, "dict hashmap", "write `map<K, V>`"},
    {USED_AS_TYPE, "option optional", "write `T?`"},
    {USED_AS_TYPE, "any object variant", "write `json` for a value of any shape"},
    {USED_AS_VALUE, "none nil undefined", "write `null`"},
    {USED_AS_VALUE, "true false", "write `true` and `false` in lower case"},
    {USED_AS_VALUE, "not", "write `!` for \"not\""},
    {USED_AS_FUNCTION, "where having", "write `filter`"},
    {USED_AS_FUNCTION, "select project", "write `map({ .a, .b })`"},
    {USED_AS_FUNCTION, "withColumn mutate", "write `map({ ...it, name: value })`"},
    {USED_AS_FUNCTION, "groupBy group_by groupByKey", "write `keyBy`, and then `aggregate`"},
    {USED_AS_FUNCTION, "agg reduce summarize", "write `aggregate({ total: sum(.field) })`"},
    {USED_AS_FUNCTION, "distinct unique dropDuplicates", "write `keyBy(.field) |> dedupe()`"},
    {USED_AS_FUNCTION, "explode unnest", "write `flatMap`"},
    {USED_AS_FUNCTION, "orderBy sort sorted", "give the sink `orderBy: .field`, or sort a list with `sortBy`"},
    {USED_AS_FUNCTION, "limit head", "gather the greatest rows with the aggregator `top`, or pipe the job to `head`"},
    {USED_AS_FUNCTION, "tumble timeWindow", "write `window(tumbling(1m))`"},
    {USED_AS_FUNCTION, "hop", "write `window(sliding(1h, every: 1m))`"},
    {USED_AS_FUNCTION, "now", "pass the time as a `param`, or date rows by the clock with `processingTime()`"},
    {USED_AS_FUNCTION, "mean average", "write `avg`"},
    {USED_AS_FUNCTION, "median", "write `percentile(x, 0.5)`"},
    {USED_AS_FUNCTION, "length size strlen", "write `len`"},
    {USED_AS_FUNCTION, "substr", "write `substring(s, start, length)`"},
    {USED_AS_FUNCTION, "toUpper toUpperCase uppercase", "write `upper`"},
    {USED_AS_FUNCTION, "toLower toLowerCase lowercase", "write `lower`"},
    {USED_AS_FUNCTION, "concat", "join strings with `+`, and streams with `union`"},
    {USED_AS_FUNCTION, "append", "write the statement `push(xs, x)`"},
    {USED_AS_FUNCTION, "coalesce ifnull nvl", "write `x ?? default`"},
    {USED_AS_FUNCTION, "cast int float string str toString toInt parseInt", "convert with `as`, as in `x as int`"},
};

const char *hint_for_synonym(const char *name, NameUse use) {
    for (size_t i = 0; i < DF_COUNT(SYNONYMS); i++) {
        if (SYNONYMS[i].use == use && words_include(SYNONYMS[i].names, name, strlen(name))) return SYNONYMS[i].hint;
    }
    return NULL;
}
