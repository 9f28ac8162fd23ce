// What `select` does, for modules that begin with it.
#pragma once

#include "modules/tables/expression.h"

// Compiles the parameter `where` for the first input, and makes its cuts the node's cutflow.
Expression compile_selection(RfSetup *setup, const Scope *scope, const char *where);
// Publishes the rows that pass as the first output. Returns each input row's first failed cut, or
// -1.
const double *select_rows(RfWork *work, const Expression *cuts);
