#include "engine/graph/registry.h"

#include <strings.h>

#include "engine/graph/descriptor.h"
#include "engine/graph/module_checks.h"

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

const RfPlugin *plugin_of(const Registry *registry, const RfModule *module) {
  for (int i = 0; i < registry->n_modules; i++)
    if (registry->modules[i] == module && registry->plugins[i] != registry->plugins[0])
      return registry->plugins[i];
  return NULL;
}

static bool same_catalogue(const RfTableType *a, const RfTableType *b) {
  bool same = rf_same_text(a->name, b->name) && a->n_columns == b->n_columns &&
              rf_same_text(a->key, b->key) && rf_same_text(a->row_name, b->row_name) &&
              rf_same_text(a->nullable, b->nullable) && rf_same_text(a->internal, b->internal);
  for (int i = 0; same && a != b && i < a->n_columns; i++)
    same = rf_bind_column(a, &b->columns[i]) == i;
  return same;
}

bool is_reserved_table(const char *name, RfNames reserved) {
  bool taken = strncasecmp(name, "sqlite_", strlen("sqlite_")) == 0;
  for (int i = 0; i < reserved.count; i++) taken |= strcasecmp(reserved.items[i], name) == 0;
  return taken || rf_same_text(name, ANY_TABLE->name);
}

const RfOutput *find_table_maker(const Registry *registry, const char *name) {
  for (int m = 0; m < registry->n_modules; m++)
    for (const RfOutput *port = registry->modules[m]->outputs; port->type; port++)
      if (has_catalogue(port) && strcasecmp(port->type->name, name) == 0) return port;
  return NULL;
}

// A name stands for one table, in the graph and in the database, where case does not count.
static void check_table_name(const Registry *registry, const char *place, const RfTableType *type,
                             RfNames reserved) {
  if (is_reserved_table(type->name, reserved))
    rf_fail(RF_USAGE, "%s: the name of its table '%s' is reserved; choose another", place,
            type->name);
  for (int m = 0; m < registry->n_modules; m++)
    for (const RfOutput *port = registry->modules[m]->outputs; port->type; port++)
      if (!port->annotates && strcasecmp(port->type->name, type->name) == 0 &&
          !same_catalogue(port->type, type))
        rf_fail(RF_USAGE,
                "%s: its table '%s' differs from that of the module %s; choose another name, or "
                "annotate that table",
                place, type->name, registry->modules[m]->name);
}

static void add_module(RfPool *pool, Registry *registry, const RfPlugin *plugin,
                       const RfModule *module, const char *place, RfNames reserved) {
  check_module(pool, place, module);
  place = rf_text(pool, "%s: module %s", place, module->name);
  for (int m = 0; m < registry->n_modules; m++)
    if (rf_same_text(registry->modules[m]->name, module->name))
      rf_fail(RF_USAGE, "%s: %s has a module of that name already; choose another", place,
              registry->plugins[m]->name);
  registry->plugins[registry->n_modules] = plugin;
  registry->modules[registry->n_modules++] = module;
  for (const RfOutput *port = module->outputs; port->type; port++)
    if (port->type->n_columns && !port->annotates)
      check_table_name(registry, place, port->type, reserved);
}

static void *widened(RfPool *pool, const void *array, int count, int more, size_t size) {
  void *copy = rf_pool_alloc(pool, (size_t)count + (size_t)more, size);
  return count ? memcpy(copy, array, (size_t)count * size) : copy;
}

void register_plugin(RfPool *pool, Registry *registry, const RfPlugin *plugin, const char *place,
                     const char *hash, RfNames reserved) {
  int count = 0;
  while (plugin->modules && plugin->modules[count]) count++;
  if (!plugin->name || !*plugin->name || !plugin->version || count == 0)
    rf_fail(RF_USAGE, "%s: a plug-in needs a name, a version and a module", place);
  for (int i = 0; i < registry->n_codes; i++)
    if (rf_same_text(registry->codes[i].name, plugin->name))
      rf_fail(RF_USAGE, "%s: a plug-in named '%s' is loaded already", place, plugin->name);

  Registry wider = *registry;
  wider.modules = widened(pool, wider.modules, wider.n_modules, count + 1, sizeof(RfModule *));
  wider.plugins = widened(pool, wider.plugins, wider.n_modules, count, sizeof(RfPlugin *));
  wider.codes = widened(pool, wider.codes, wider.n_codes, 1, sizeof(Code));
  wider.codes[wider.n_codes++] = (Code){plugin->name, plugin->version, hash};
  RfPool *scratch = rf_pool_new(pool);
  for (int i = 0; i < count; i++)
    add_module(scratch, &wider, plugin, plugin->modules[i], place, reserved);
  rf_pool_free(scratch);
  *registry = wider;
}
