/* Patterns. DuckDB has RE2 itself. For Spark, each is parsed and written again in terms that Java reads alike. */
#include <ctype.h>

#include "compiler/emit_sql/values/values.h"
#include "runtime/values/patterns/syntax.h"

#define WORD "[0-9A-Z_a-z]"

static void put_code_point(df_buffer *out, uint32_t code_point) {
    bool is_ascii = code_point >= ' ' && code_point < DF_ASCII_COUNT - 1;
    if (is_ascii)
        df_buffer_printf(out, "%s%c", ispunct((int)code_point) && code_point != '_' ? "\\" : "", (int)code_point);
    else
        df_buffer_printf(out, "\\x{%x}", code_point);
}

static void put_set(df_buffer *out, const df_char_set *set) {
    if (!set->count) return df_buffer_append_text(out, "(?!)");
    if (set->count == 1 && set->ranges->first == set->ranges->last) return put_code_point(out, set->ranges->first);
    df_buffer_append_text(out, "[");
    for (const df_char_range *range = set->ranges; range < set->ranges + set->count; range++) {
        put_code_point(out, range->first);
        if (range->last == range->first) continue;
        df_buffer_append_text(out, "-");
        put_code_point(out, range->last);
    }
    df_buffer_append_text(out, "]");
}

static const char *java_assertion(df_assertion assertion) {
    switch (assertion) {
    case DF_TEXT_START: return "\\A";
    case DF_TEXT_END: return "\\z";
    case DF_LINE_START: return "(?<![^\\n])";
    case DF_LINE_END: return "(?![^\\n])";
    case DF_WORD_BOUNDARY: return "(?:(?<!" WORD ")(?=" WORD ")|(?<=" WORD ")(?!" WORD "))";
    default: return "(?:(?<=" WORD ")(?=" WORD ")|(?<!" WORD ")(?!" WORD "))";
    }
}

/* Only the group `wanted` captures, as group 1. The empty group 2 after it tells whether it took part. */
static void put_java(df_buffer *out, const df_pattern_node *node, int64_t wanted) {
    if (node->kind == DF_NODE_CHAR) return put_set(out, node->set);
    if (node->kind == DF_NODE_ASSERT) return df_buffer_append_text(out, java_assertion(node->assertion));
    bool is_wanted = node->kind == DF_NODE_GROUP && node->group == wanted;
    bool is_grouped =
        node->kind == DF_NODE_CHOICE || (node->kind == DF_NODE_REPEAT && node->first_child->kind != DF_NODE_CHAR);
    df_buffer_append_text(out, is_wanted ? "(" : is_grouped ? "(?:" : "");
    for (const df_pattern_node *child = node->first_child; child; child = child->next) {
        if (child != node->first_child && node->kind == DF_NODE_CHOICE) df_buffer_append_text(out, "|");
        put_java(out, child, wanted);
    }
    df_buffer_append_text(out, is_wanted ? ")()" : is_grouped ? ")" : "");
    if (node->kind != DF_NODE_REPEAT) return;
    df_buffer_printf(out, "{%d,", node->repeat.least);
    if (node->repeat.most != DF_UNBOUNDED) df_buffer_printf(out, "%d", node->repeat.most);
    df_buffer_append_text(out, node->repeat.lazy ? "}?" : "}");
}

static const char *java_pattern(Writer *writer, df_pattern_tree tree, int64_t wanted) {
    df_buffer out = {0};
    put_java(&out, tree.root, wanted);
    const char *text = out.size ? df_arena_text(writer->arena, out.data, out.size) : "";
    df_buffer_free(&out);
    return text;
}

/* It has no root if it is not known yet, or is refused, or faults. */
static df_pattern_tree parse(Writer *writer, Sql pattern) {
    const IrExpr *constant = sql_require_constant(writer, pattern, "a pattern");
    if (!constant) return (df_pattern_tree){0};
    df_pattern_tree tree = df_pattern_parse(writer->arena, constant->constant.text);
    if (!tree.root) sql_fault(writer, tree.problem);
    return tree;
}

static Sql is_found(Writer *writer, Sql text, Sql pattern) {
    return SQL(writer, writer->boolean, writer->dialect->matches, text, pattern);
}

Sql sql_matches(Writer *writer, Sql text, Sql pattern) {
    if (!writer->dialect->has_java_patterns && !pattern.constant) {
        writer->fault_count++;
        return is_found(writer, text, pattern);
    }
    df_pattern_tree tree = parse(writer, pattern);
    if (!tree.root) return sql_null(writer, writer->boolean);
    return is_found(writer, text,
                    writer->dialect->has_java_patterns ? sql_string(writer, java_pattern(writer, tree, -1)) : pattern);
}

static Sql extract_group(Writer *writer, Sql text, Sql pattern, df_pattern_tree tree, int64_t group) {
    const Type *type = type_optional(writer->types, writer->string);
    if (!writer->dialect->has_java_patterns) {
        Sql all = SQL(writer, type, writer->dialect->all_matches, text, pattern, sql_number(writer, group));
        return SQL(writer, type, writer->dialect->first_or_null, all);
    }
    /* Spark gives '' for a group that took no part, but a reference back to one fails. */
    Sql marked = sql_string(writer, TEXT(writer, "\\A(?>(?s:.*?)%s)\\2", java_pattern(writer, tree, group)));
    return SQL(writer, type, writer->dialect->first_or_null,
               SQL(writer, type, writer->dialect->all_matches, text, marked, sql_syntax("1")));
}

Sql sql_extract(Writer *writer, Sql text, Sql pattern, Sql group) {
    df_pattern_tree tree = parse(writer, pattern);
    const IrExpr *number = sql_require_constant(writer, group, "a group");
    if (tree.root && number && (uint64_t)number->constant.integer < tree.group_count)
        return extract_group(writer, text, pattern, tree, number->constant.integer);
    sql_fault(writer, "the pattern has no such group");
    return sql_null(writer, writer->string);
}

Sql sql_captures(Writer *writer, Sql text, Sql pattern) {
    const Type *type = type_list(writer->types, writer->string);
    df_pattern_tree tree = parse(writer, pattern);
    if (!tree.root) return sql_null(writer, type);
    text = sql_share(writer, text);
    Sqls groups = {0};
    for (uint32_t i = 0; i < tree.group_count; i++)
        vec_push(writer->arena, &groups,
                 SQL(writer, writer->string, "coalesce($1, '')", extract_group(writer, text, pattern, tree, i)));
    return SQL(writer, type, "CASE WHEN $1 THEN $2 END", sql_matches(writer, text, pattern),
               sql_list(writer, type, groups.count, groups.items));
}
