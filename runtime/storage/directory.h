/* A storage in a local directory. An upload is a hidden file beside its target, and its ticket is that file's name. */
#pragma once

#include "runtime/storage/storage.h"

df_storage *df_directory_storage(const char *path);
