/* `dflow verify`: one pipeline on several engines, with each sink's rows compared rather than written. */
#pragma once

#include "compiler/engines/engine.h"

typedef Vec(const Engine *) Engines;

/* The others are compared with the first. If there are none, they are all that can run it and are installed. Prints the
 * report. Rows that differ, other than by lateness, are DF_BAD_DATA. */
bool verify(const EngineRun *run, Engines chosen, df_status *status);
