#include <regex.h>

#include "compiler/graph/secrets.h"
#include "compiler/review/examples.h"
#include "compiler/review/review.h"

#define AT_LAUNCH "\1"

/* With AT_LAUNCH for each part that is not known before then. A default is compiled in, so it counts. */
static const char *written_text(const Review *review, const IrExpr *text) {
    while (text && text->kind == IR_GLOBAL) text = text->global->value;
    if (text && text->kind == IR_CONSTANT)
        return df_arena_text(review->arena, text->constant.text.data, text->constant.text.size);
    if (!text || text->kind != IR_CONCAT) return AT_LAUNCH;
    const char *whole = "";
    vec_each (part, text->operands) whole = df_arena_printf(review->arena, "%s%s", whole, written_text(review, *part));
    return whole;
}

static bool has_written_password(const IrExpr *address, const void *review) {
    static const char forms[] = "://[^/:@]*:[^" AT_LAUNCH "@/][^@?]*@|password *= *'?[^" AT_LAUNCH "&' ]";
    if (address->type->kind != TYPE_STRING) return false;
    regex_t pattern;
    if (regcomp(&pattern, forms, REG_EXTENDED | REG_NOSUB)) df_out_of_memory();
    bool has_one = regexec(&pattern, written_text(review, address), 0, NULL, 0) == 0;
    regfree(&pattern);
    return has_one;
}

static void check_node(const Review *review, const Node *node) {
    if (!any_in_login(node, has_written_password, review)) return;
    Diag *diag = review_report(review, node, "an address here holds a password, which would be compiled into the job");
    diag_hint(diag, "take it from a param, as in `param address: string = env(\"ADDRESS\")`");
}

#define COPY_TO "sink copy = clicks |> toPostgres(dsn, \"clicks\")"

const Rule *const RULE_PASSWORD_IN_ADDRESS = &(const Rule){
    .name = "password-in-address",
    .severity = SEVERITY_WARNING,
    .summary = "The address of a server is written with its password.",
    .explanation = "What is written in a pipeline, a param's default too, is compiled into the job. Whoever has the "
                   "binary can read it.",
    .wrong = CLICKS "let dsn = \"postgres://me:secret@localhost/shop\"\n" COPY_TO " // warning: password-in-address\n",
    .right = CLICKS "param dsn: string = env(\"DSN\")\n" COPY_TO "\n",
    .check_node = check_node,
};
