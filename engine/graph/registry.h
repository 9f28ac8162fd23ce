// The modules that a context knows, and the plug-ins that they came from.
#pragma once

#include "engine/base/record.h"
#include "recoflow/plugin.h"

typedef struct {
  int n_modules, n_codes;
  const RfModule **modules;                 // in the order of `recoflow modules`; ends with NULL
  const RfPlugin **plugins;                 // for each of them
  Code *codes;                              // recoflow itself, then each plug-in
  RfNames (*database_tables)(RfPool *pool); // whose names no other table may have
} Registry;

// Checks the plug-in's descriptors, and that its names are free, and only then adds its modules.
// Messages begin with `place`. No table may be called as one of the `reserved`.
void register_plugin(RfPool *pool, Registry *registry, const RfPlugin *plugin, const char *place,
                     const char *hash, RfNames reserved);

const RfModule *find_module(const Registry *registry, const char *name); // NULL if there is none
RfNames module_names(RfPool *pool, const Registry *registry);
const RfPlugin *plugin_of(const Registry *registry, const RfModule *module); // NULL if built in

bool is_reserved_table(const char *name, RfNames reserved);
// An output that makes the table of this name, in any case of letters; or NULL.
const RfOutput *find_table_maker(const Registry *registry, const char *name);
