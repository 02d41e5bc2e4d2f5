#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/cli/checkpoints.h"
#include "compiler/cli/commands.h"
#include "compiler/cli/front_end.h"
#include "compiler/report/report.h"
#include "runtime/base/files.h"
#include "runtime/checkpoint/schema.h"

typedef struct Check {
    df_arena arena;
    const char *format, *against;
    bool denies_warnings;
    Words allowed_names;

    Version earlier;
    df_checkpoint checkpoint; /* That it was read from. */
    Diags diags;
    Vec(df_arena *) compilations; /* Those in which findings live. */
} Check;

static int check_file(Check *check, const char *path, RuleSet allowed) {
    df_arena *arena = DF_NEW(&check->arena, df_arena);
    Diags found = {.arena = arena};
    const SourceFile *source;
    int exit_status = front_end_read(arena, path, &source);
    if (exit_status == DF_OK)
        front_end_check(
            &(FrontEnd){arena, PURPOSE_CHECK, allowed, &found, .against = check->against ? &check->earlier : NULL},
            source);
    vec_each (diag, found.found) diags_add(&check->diags, *diag);
    if (found.found.count)
        vec_push(&check->arena, &check->compilations, arena);
    else
        df_arena_free(arena);
    return exit_status;
}

static void print_tally(const Check *check) {
    size_t errors = check->diags.error_count, warnings = check->diags.found.count - errors;
    if (errors + warnings == 0) return;
    fputs("\nFound ", stderr);
    if (errors) fprintf(stderr, "%zu error%s%s", errors, errors == 1 ? "" : "s", warnings ? " and " : "");
    if (warnings) fprintf(stderr, "%zu warning%s", warnings, warnings == 1 ? "" : "s");
    if (!errors && check->denies_warnings) fputs(", which `--deny-warnings` refuses", stderr);
    fprintf(stderr, ". For more, run `dflow explain %s`.\n", check->diags.found.items[0]->rule->name);
}

static void print_findings(Check *check) {
    if (strcmp(check->format, "text") == 0) {
        front_end_print(&check->diags);
        return print_tally(check);
    }
    diags_sort(&check->diags);
    df_buffer out = {0};
    if (strcmp(check->format, "json") == 0) report_json(&out, &check->diags);
    if (strcmp(check->format, "sarif") == 0) report_sarif(&out, &check->diags);
    if (strcmp(check->format, "github") == 0) report_github(&out, &check->diags);
    if (out.size) fwrite(out.data, 1, out.size, stdout);
    df_buffer_free(&out);
}

/* Only its errors are of interest. */
static int read_earlier_pipeline(Check *check) {
    Diags found = {.arena = &check->arena};
    const SourceFile *source;
    int exit_status = front_end_read(&check->arena, check->against, &source);
    if (exit_status != DF_OK) return exit_status;
    const Graph *graph =
        front_end_check(&(FrontEnd){&check->arena, PURPOSE_BUILD, ~(RuleSet)0, .diags = &found}, source);
    if (!graph) return front_end_print(&found);
    check->earlier = version_of_graph(&check->arena, graph);
    return DF_OK;
}

/* As when a job starts, state that is empty is no loss. */
static int read_earlier_checkpoint(Check *check) {
    df_status status = {0};
    Checkpoints checkpoints;
    if (checkpoints_open(&check->arena, &checkpoints, check->against, &status))
        df_checkpoint_open(&check->checkpoint, &checkpoints.catalog, checkpoints.chosen, &status);
    check->earlier.name = check->against;
    DF_FOR_EACH (df_stored_operator, stored, check->checkpoint.manifest.operators)
        if (!status.code && df_operator_bytes(stored))
            vec_push(&check->arena, &check->earlier.states,
                     (FiledState){stored->id.data, .schema = df_schema_of(&check->arena, stored)});
    checkpoints_close(&checkpoints);
    return command_finish(&status);
}

static int read_earlier(Check *check, size_t file_count) {
    if (file_count != 1)
        return command_fail(DF_BAD_USAGE, "`--against` compares one pipeline, and was given %zu", file_count);
    struct stat facts;
    bool is_pipeline =
        stat(check->against, &facts) == 0 ? !S_ISDIR(facts.st_mode) : df_path_ends_with(check->against, ".dflow");
    return is_pipeline ? read_earlier_pipeline(check) : read_earlier_checkpoint(check);
}

static int check_paths(Check *check, Words paths) {
    RuleSet allowed = 0;
    Words files = {0};
    int exit_status = front_end_allowed_rules(check->allowed_names, &allowed);
    if (exit_status == DF_OK) exit_status = front_end_find_files(&check->arena, paths, &files);
    if (exit_status == DF_OK && check->against) exit_status = read_earlier(check, files.count);
    if (exit_status != DF_OK) return exit_status;

    vec_each (file, files) {
        int status = check_file(check, *file, allowed);
        if (status != DF_OK) exit_status = status;
    }
    print_findings(check);
    size_t refused = check->denies_warnings ? check->diags.found.count : check->diags.error_count;
    return exit_status == DF_OK && refused ? DF_BAD_DATA : exit_status;
}

int command_check(int argc, char **argv) {
    Check check = {.format = "text", .diags = {.arena = &check.arena}};
    const Option options[] = {
        {.name = "--format",
         .choices = (const char *const[]){"text", "json", "sarif", "github", NULL},
         .help = "Text goes to standard error, the others to standard output",
         .value = &check.format},
        allow_option(&check.allowed_names),
        {.name = "--deny-warnings", .help = "Fail on warnings too", .is_set = &check.denies_warnings},
        {.name = "--against",
         .value_name = "OLD",
         .help = "Check that the state of an earlier .dflow file, or of checkpoints, fits",
         .value = &check.against},
    };
    const Usage usage = {
        .operands = "PATH...",
        .description = "Finds the mistakes in .dflow files, and in all those under a folder, without running them.",
        .least_operands = 1,
        .most_operands = SIZE_MAX,
        .options = options,
        .option_count = DF_COUNT(options),
    };
    Words paths = {0};
    int exit_status;
    if (options_parse(&check.arena, &usage, argc, argv, &paths, &exit_status)) exit_status = check_paths(&check, paths);
    vec_each (compilation, check.compilations) df_arena_free(*compilation);
    df_checkpoint_close(&check.checkpoint);
    df_arena_free(&check.arena);
    return exit_status;
}
