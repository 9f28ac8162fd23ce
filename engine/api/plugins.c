#include "engine/api/plugins.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#include "engine/base/build_id.h"
#include "engine/base/file_hash.h"
#include "engine/base/own_pool.h"
#include "engine/store/schema.h"
#include "modules/registry.h"

void load_builtin_modules(RfPool *pool, Registry *registry) {
  registry->database_tables = schema_names;
  register_plugin(pool, registry, &builtin_modules, "recoflow", build_id(pool), (RfNames){0});
}

#define REBUILD "; rebuild it against this recoflow, " RECOFLOW_VERSION

static void close_library(void *library) { dlclose(library); }

static const RfPlugin *open_plugin(RfPool *pool, const char *path) {
  if (access(path, R_OK) != 0)
    rf_fail(RF_USAGE, "%s: cannot load the plug-in: %s", path, strerror(errno));
  // Without a slash, dlopen() would search the system's libraries.
  void *library =
      dlopen(strchr(path, '/') ? path : rf_text(pool, "./%s", path), RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    const char *cause = dlerror(), *missing = strstr(cause, "symbol: rf_");
    if (missing)
      rf_fail(RF_USAGE, "%s: the plug-in is for another ABI, which has the %s" REBUILD, path,
              missing);
    rf_fail(RF_USAGE, "%s: cannot load the plug-in: %s", path, cause);
  }
  rf_pool_defer(pool, close_library, library);

  const RfPlugin *(*describe)(void) =
      __extension__(const RfPlugin *(*)(void)) dlsym(library, "recoflow_plugin");
  const RfPlugin *plugin = describe ? describe() : NULL;
  if (!plugin)
    rf_fail(RF_USAGE,
            "%s: this library is no plug-in: it lacks RF_PLUGIN(), which defines recoflow_plugin",
            path);
  if (plugin->abi != RF_PLUGIN_ABI)
    rf_fail(RF_USAGE, "%s: the plug-in is for ABI %d, and not %d" REBUILD, path, plugin->abi,
            RF_PLUGIN_ABI);
  return plugin;
}

typedef struct {
  Registry *registry;
  const char *path;
} Loading;

static void *load(RfPool *pool, const void *given) {
  const Loading *loading = given;
  const RfPlugin *plugin = open_plugin(pool, loading->path);
  Hash hash;
  hash_file(loading->path, 1, NULL, &hash);
  register_plugin(pool, loading->registry, plugin, loading->path, hash_text(pool, hash),
                  schema_names(pool));
  return NULL;
}

void load_plugin(RfPool *pool, Registry *registry, const char *path) {
  make_in_own_pool(pool, load, &(Loading){registry, path});
}
