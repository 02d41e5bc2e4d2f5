#include <regex.h>

#include "compiler/graph/secrets.h"
#include "compiler/review/examples.h"
#include "compiler/review/review.h"

#define AT_LAUNCH "\1"

/* Constants that are made of each other can double a text at each step, so only its start is looked at. */
enum { MOST_BYTES = 2048, MOST_PARTS = 256 };

typedef struct Written {
    char text[MOST_BYTES + 1];
    size_t size, part_count;
} Written;

/* With AT_LAUNCH for each part that is not known before then. A default is compiled in, so it counts. */
static void write_out(Written *written, const IrExpr *text) {
    if (++written->part_count > MOST_PARTS) return;
    if (text && text->kind == IR_GLOBAL) return write_out(written, text->global->value);
    if (text && text->kind == IR_CONCAT) {
        vec_each (part, text->operands) write_out(written, *part);
        return;
    }
    df_str part = text && text->kind == IR_CONSTANT ? text->constant.text : DF_STR(AT_LAUNCH);
    for (size_t i = 0; i < part.size && written->size < MOST_BYTES; i++) written->text[written->size++] = part.data[i];
}

static bool has_written_password(const IrExpr *address, const void *context) {
    static const char forms[] = "://[^/:@]*:[^" AT_LAUNCH "@/][^@?]*@|password *= *'?[^" AT_LAUNCH "&' ]";
    (void)context;
    if (address->type->kind != TYPE_STRING) return false;
    Written written = {0};
    write_out(&written, address);
    regex_t pattern;
    if (regcomp(&pattern, forms, REG_EXTENDED | REG_NOSUB)) df_out_of_memory();
    bool has_one = regexec(&pattern, written.text, 0, NULL, 0) == 0;
    regfree(&pattern);
    return has_one;
}

static void check_node(const Review *review, const Node *node) {
    if (!any_in_login(node, has_written_password, NULL)) return;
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
