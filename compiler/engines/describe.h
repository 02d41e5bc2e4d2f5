/* What `dflow plan` says of the engines. */
#pragma once

#include "compiler/plan/view/view.h"

void view_engines(View *view);
