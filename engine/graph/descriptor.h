// What follows from a module's descriptor alone.
#pragma once

#include "recoflow/module.h"

const RfTableType *table_taken(const RfInput *input); // NULL if it takes any

// The number of the input whose rows an output keeps, or -1.
int annotated_port(const RfModule *module, const RfOutput *output);

bool view_has(const RfView *view, const char *column); // the view may be NULL

bool is_identifier(const char *name);
bool is_reserved_column(const RfTableType *type, const char *name);
