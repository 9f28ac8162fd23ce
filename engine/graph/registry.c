#include "engine/graph/registry.h"

const RfModule *find_module(const Registry *registry, const char *name) {
  for (int i = 0; i < registry->n_modules; i++)
    if (rf_same_text(registry->modules[i]->name, name)) return registry->modules[i];
  return NULL;
}

RfNames module_names(RfPool *pool, const Registry *registry) {
  RfNames names = {0};
  for (int i = 0; i < registry->n_modules; i++)
    rf_add_name(pool, &names, registry->modules[i]->name);
  return names;
}
