/* How large a program may be. Going past a limit is a finding that names it. */
#pragma once

enum {
    LIMIT_SOURCE_BYTES = 4 << 20,
    LIMIT_NESTING = 256,
    LIMIT_NODES = 1000000,

    /* Chains such as `a + b + c`, pipelines and `else if` ladders do not count as nesting, but their trees are deep.
     * Passes may recurse over them, because the compiler runs on a stack with room for this many levels. */
    LIMIT_TREE_DEPTH = 1 << 17,
};
