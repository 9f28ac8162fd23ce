// The modules that a context knows, and the plug-ins that they came from.
#pragma once

#include "recoflow/module.h"

typedef struct {
  int n_modules;
  const RfModule **modules; // in the order of `recoflow modules`
} Registry;

const RfModule *find_module(const Registry *registry, const char *name); // NULL if there is none
RfNames module_names(RfPool *pool, const Registry *registry);
