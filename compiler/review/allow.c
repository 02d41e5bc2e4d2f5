#include "compiler/review/allow.h"

#include <string.h>

#include "compiler/syntax/ast.h"

static void report_form(Diags *diags, Span span) {
    Diag *diag = diag_report(diags, RULE_BAD_CALL, span, "`@allow` takes the names of rules, in quotes");
    diag_hint(diag, "write, for example, `@allow(\"unused\")`");
}

static RuleSet read_argument(const AstEntry *argument, Diags *diags) {
    const AstExpr *value = argument->value;
    if (argument->name.text || value->kind != AST_STRING) {
        report_form(diags, value->span);
    } else if (rule_named(value->text.data)) {
        return rule_bit(rule_named(value->text.data));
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
    return rule_may_be_allowed(diag->rule) && is_named(diag, allowances);
}

Allowances allowances_read(const Graph *graph, RuleSet everywhere, Diags *diags) {
    Allowances allowances = {.everywhere = everywhere};
    vec_each (file, graph->files) {
        vec_each (declaration, (*file)->declarations) {
            RuleSet rules = read_attributes(*declaration, diags);
            if (rules) vec_push(diags->arena, &allowances.declared, (Allowance){(*declaration)->span, rules});
        }
    }
    return allowances;
}

void allowances_apply(const Allowances *allowances, Diags *diags) {
    diags_drop(diags, is_silenced, allowances);
    vec_each (diag, diags->found) {
        if (is_named(*diag, allowances)) diag_note(*diag, (Span){0}, "this rule cannot be allowed");
    }
}
