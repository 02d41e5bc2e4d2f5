/* The two ends of a run on an SQL engine. Each is a job of the runtime's own stages, put together here rather than
 * compiled, so files are read and written exactly as a native job would and no C compiler is needed. */
#pragma once

#include "compiler/engines/engine.h"
#include "compiler/engines/launch.h"

typedef struct Relay Relay;

/* Sets up both jobs. NULL if a connector or format has a bad setting. */
Relay *relay_new(const EngineRun *run, const Launch *launch, df_status *status);
/* From each source to its staged file. */
bool relay_sources(Relay *relay, df_status *status);
/* Whether what the engine has staged for the sinks can be read back. Writes nothing. */
bool relay_check_sinks(const Relay *relay, df_status *status);
/* From each sink's staged rows to the sink. Nothing is put in place until all are written. */
bool relay_sinks(Relay *relay, df_status *status);
/* The closing line of a native job, which has none if nobody reads its rows any more. */
const char *relay_summary(const Relay *relay, int64_t took);
