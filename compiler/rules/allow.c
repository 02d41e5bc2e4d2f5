#include <string.h>

#include "compiler/rules/rules.h"
#include "compiler/syntax/ast.h"

typedef struct Allowance {
    Span span; /* Of a declaration. */
    RuleSet rules;
} Allowance;

typedef struct Allowances {
    RuleSet everywhere;
    Vec(Allowance) declared;
} Allowances;

static void report_form(Diags *diags, Span span) {
    Diag *diag = diag_report(diags, RULE_BAD_CALL, span, "`@allow` takes the names of rules, in quotes");
    diag_hint(diag, "write, for example, `@allow(\"unused\")`");
}

static RuleSet read_argument(const AstEntry *argument, Diags *diags) {
    const AstExpr *value = argument->value;
    Rule rule;
    if (argument->name.text || value->kind != AST_STRING) {
        report_form(diags, value->span);
    } else if (rule_find(value->text.data, &rule)) {
        return rule_bit(rule);
    } else {
        Diag *diag = diag_report(diags, RULE_UNKNOWN_NAME, value->span, "there is no rule `%s`", value->text.data);
        df_nearest nearest = rule_nearest(value->text.data);
        if (!diag_hint_nearest(diag, &nearest)) diag_hint(diag, "`dflow explain` lists the rules");
    }
    return 0;
}

static RuleSet read_attributes(const AstDeclaration *declaration, Diags *diags) {
    RuleSet rules = 0;
    vec_each (attribute, declaration->attributes) {
        if (strcmp(attribute->name.text, "allow") != 0) continue;
        if (attribute->arguments.count == 0) report_form(diags, attribute->span);
        vec_each (argument, attribute->arguments) rules |= read_argument(argument, diags);
    }
    return rules;
}

static bool is_named(const Diag *diag, const Allowances *allowances) {
    vec_each (allowance, allowances->declared) {
        bool covers = span_contains(allowance->span, diag->span) || span_contains(allowance->span, diag->owner);
        if (covers && (allowance->rules & rule_bit(diag->rule))) return true;
    }
    return allowances->everywhere & rule_bit(diag->rule);
}

static bool is_silenced(const Diag *diag, const void *allowances) {
    return rule_info(diag->rule)->may_be_allowed && is_named(diag, allowances);
}

void rules_apply_allowances(const Graph *graph, RuleSet allowed, Diags *diags) {
    Allowances allowances = {.everywhere = allowed};
    vec_each (file, graph->files) {
        vec_each (declaration, (*file)->declarations) {
            RuleSet rules = read_attributes(*declaration, diags);
            if (rules) vec_push(diags->arena, &allowances.declared, (Allowance){(*declaration)->span, rules});
        }
    }
    diags_drop(diags, is_silenced, &allowances);
    vec_each (diag, diags->found) {
        if (is_named(*diag, &allowances)) diag_note(*diag, (Span){0}, "this rule cannot be allowed");
    }
}
