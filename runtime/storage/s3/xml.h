/* As much XML as S3's answers need: elements without attributes, none inside another of its own name. */
#pragma once

#include <dflow/arena.h>
#include <dflow/buffer.h>

/* Finds the next element of that name in `*rest`, and moves `*rest` past it. */
bool df_xml_next(df_cursor *rest, const char *name, df_cursor *inside);
/* The text of the first element of that name, with entities replaced. NULL if there is none. */
char *df_xml_text(df_arena *arena, df_cursor xml, const char *name);
