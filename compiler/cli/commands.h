/* The commands of `dflow`. Each takes its own name as `argv[0]` and returns the exit status, a df_code. */
#pragma once

int command_build(int argc, char **argv);
int command_check(int argc, char **argv);
int command_explain(int argc, char **argv);
int command_fmt(int argc, char **argv);
int command_infer(int argc, char **argv);
int command_lsp(int argc, char **argv);
int command_plan(int argc, char **argv);
int command_run(int argc, char **argv);
int command_verify(int argc, char **argv);
int command_test(int argc, char **argv);
int command_state(int argc, char **argv);
