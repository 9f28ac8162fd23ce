// What follows from a module's descriptor alone.
#pragma once

#include "recoflow/module.h"

enum { MAX_OUTPUTS = 64 };
#define ACCEPTED "accepted" // the count under which a decision is recorded

const RfTableType *table_taken(const RfInput *input); // NULL if it takes any

// The number of the input whose rows an output keeps, or -1.
int annotated_port(const RfModule *module, const RfOutput *output);

// False for an output whose table is an input's, or that of rf_setup_any_table().
bool has_catalogue(const RfOutput *port);
static inline bool reads_any_table(const RfModule *module) {
  return module->source && !module->source->tables[0];
}

static inline const RfParam *simulation_params(const RfModule *module) { // NULL without a simulator
  return module->source && module->source->simulator ? module->source->simulator->params : NULL;
}

bool is_written(const RfOutput *port, const char *name); // of a column of its view
bool view_has(const RfView *view, const char *column);   // the view may be NULL

bool is_identifier(const char *name);
bool is_reserved_column(const RfTableType *type, const char *name);

// The names of its counts of each event, beside `rows`: its counters, then ACCEPTED if it decides.
RfNames counted_names(RfPool *pool, const RfModule *module);
