/* `test "title" { ... }`. */
#pragma once

#include "compiler/checker/checker.h"

/* Adds it to the graph if it is sound and in the file that is being run. */
void define_test(Checker *checker, const Entity *entity);
