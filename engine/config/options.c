#include "engine/config/options.h"

#include "engine/base/system.h"

const char *bound_path(RfPool *pool, const char *binding, const char **node) {
  const size_t length = strcspn(binding, "=/");
  const bool bound = binding[length] == '=' && !is_file(binding) && !is_folder(binding);
  *node = bound ? rf_text(pool, "%.*s", (int)length, binding) : NULL;
  return bound ? binding + length + 1 : binding;
}

static void put_paths(RfPool *pool, Value *map, const char *key, RfNames bindings) {
  Value *list = new_value(pool, VALUE_LIST, NULL);
  for (int i = 0; i < bindings.count; i++) {
    const char *node, *path = absolute_path(pool, bound_path(pool, bindings.items[i], &node));
    add_item(pool, list, new_string(pool, node ? rf_text(pool, "%s=%s", node, path) : path));
  }
  if (list->count) put_member(pool, map, key, list);
}

static void put_number(RfPool *pool, Value *map, const char *key, int64_t number) {
  put_member(pool, map, key, new_scalar(pool, rf_text(pool, "%lld", (long long)number), NULL));
}

const char *event_options_text(RfPool *pool, const EventOptions *options) {
  Value *map = new_value(pool, VALUE_MAP, NULL);
  put_paths(pool, map, "input", options->inputs);
  put_paths(pool, map, "geometry", options->geometries);
  if (options->simulate) put_number(pool, map, "simulate", options->simulate);
  if (options->simulate) put_number(pool, map, "seed", options->seed);
  if (options->max_events) put_number(pool, map, "events", options->max_events);
  if (options->select) put_member(pool, map, "select", new_string(pool, options->select));
  if (options->renumber) put_member(pool, map, "renumber", new_scalar(pool, "true", NULL));
  return yaml_text(pool, map);
}

static RfNames paths_of(RfPool *pool, const Value *map, const char *key) {
  const Value *list = as_list(pool, member(map, key));
  RfNames paths = {0};
  for (int i = 0; i < count_of(list); i++)
    rf_add_name(pool, &paths, expect_text(list->members[i].value, key));
  return paths;
}

static int64_t number_of(const Value *map, const char *key) {
  return member(map, key) ? expect_integer(member(map, key), key) : 0;
}

EventOptions parse_event_options(RfPool *pool, const char *yaml, const char *origin) {
  const Value *map = expect_map(parse_yaml(pool, yaml, origin, false), "options");
  const Value *select = member(map, "select");
  return (EventOptions){.inputs = paths_of(pool, map, "input"),
                        .geometries = paths_of(pool, map, "geometry"),
                        .simulate = number_of(map, "simulate"),
                        .seed = number_of(map, "seed"),
                        .max_events = number_of(map, "events"),
                        .select = select ? expect_text(select, "select") : NULL,
                        .renumber = member(map, "renumber") != NULL};
}
