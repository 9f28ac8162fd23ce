#include "engine/config/pipeline.h"

#include <string.h>

#include "engine/base/system.h"

enum { MAX_FILES = 64 };

typedef struct Extending {
  const char *path, *folder;
  const struct Extending *by;
} Extending;

RfNames named_pipelines(RfPool *pool) {
  return list_folder(pool, shipped_path(pool, "configs"), ".yaml");
}

// A name means the shipped pipeline, even beside a user's file that is called the same plus .yaml.
static const char *locate(RfPool *pool, const char *name, const char *folder, const char *place) {
  const char *shipped = rf_text(pool, "%s/%s.yaml", shipped_path(pool, "configs"), name);
  const char *own = name[0] == '/' || !folder ? name : rf_text(pool, "%s/%s", folder, name);
  if (is_file(shipped)) return shipped;
  if (is_file(own)) return own;
  if (strpbrk(name, "./")) rf_fail(RF_USAGE, "%s%s: no such file", place, own);
  rf_fail(RF_USAGE, "%sno pipeline or file '%s'; %s", place, name,
          rf_suggest(pool, name, named_pipelines(pool)));
}

// Keys that begin with x- are the user's own, to hold anchors.
static Value *known_part(RfPool *pool, const Value *file) {
  Value *known = new_value(pool, VALUE_MAP, file->place);
  for (int i = 0; i < file->count; i++)
    if (strncmp(file->members[i].key, "x-", 2) != 0)
      *APPEND(pool, known->members, known->count) = file->members[i];
  expect_keys(pool, known, "pipeline", rf_split_text(pool, PIPELINE_KEYS " include", " "));
  return known;
}

static const Value *load_file(RfPool *pool, const char *path, const Extending *by, int *n_files);
static const Value *load_copies(RfPool *pool, const Value *map, const Extending *here,
                                int *n_files);

// A file's map or a copy's, over all that it extends. `here` is NULL for a setting.
static const Value *extended(RfPool *pool, const Value *map, const Extending *here, int *n_files) {
  const Value *parents = as_list(pool, member(map, "extends")), *base = NULL;
  for (int i = 0; i < count_of(parents); i++) {
    const Value *name = parents->members[i].value;
    const char *parent = locate(pool, expect_text(name, "extends"), here ? here->folder : NULL,
                                rf_text(pool, "%s: extends: ", name->place));
    for (const Extending *child = here; child; child = child->by)
      if (rf_same_text(child->path, absolute_path(pool, parent)))
        reject_yaml(name, "extends", "a cycle: %s extends this file", parent);
    if (++*n_files > MAX_FILES)
      reject_yaml(name, "extends", "more than the limit of %d files", MAX_FILES);
    base = merge_values(pool, base, load_file(pool, parent, here, n_files), false);
  }
  return merge_values(pool, base, load_copies(pool, map, here, n_files), false);
}

static const Value *load_copies(RfPool *pool, const Value *map, const Extending *here,
                                int *n_files) {
  const Value *copies = expect_map(member(map, "include"), "include");
  if (!copies) return map;
  Value *loaded = copy_of(pool, copies), *whole = copy_of(pool, map);
  for (MapEntry *copy = loaded->members; copy < loaded->members + loaded->count; copy++) {
    if (copy->value->kind == VALUE_NULL) continue;
    if (copy->value->kind != VALUE_MAP) copy->value = map_of(pool, "extends", copy->value);
    expect_keys(pool, copy->value, rf_text(pool, "include.%s", copy->key),
                rf_split_text(pool, COPY_KEYS, " "));
    copy->value = extended(pool, copy->value, here, n_files);
  }
  put_member(pool, whole, "include", loaded);
  return whole;
}

static const Value *load_file(RfPool *pool, const char *path, const Extending *by, int *n_files) {
  const Value *file = read_yaml_file(pool, path);
  if (file->kind == VALUE_NULL) rf_fail(RF_USAGE, "%s: the file is empty", path);
  const Extending here = {absolute_path(pool, path), parent_folder(pool, path), by};
  return extended(pool, known_part(pool, expect_map(file, "pipeline")), &here, n_files);
}

const Value *load_pipeline(RfPool *pool, const char *name_or_path) {
  int n_files = 1;
  return load_file(pool, locate(pool, name_or_path, NULL, ""), NULL, &n_files);
}

// COPY, COPY.shared.PARAM or another of a copy's keys, with `include` before each copy's name.
static RfNames path_in_copy(RfPool *pool, const Value *pipeline, RfNames given, const char *place) {
  RfNames path = {0};
  int n = 0;
  for (; n < given.count && member(member(pipeline, "include"), given.items[n]); n++) {
    pipeline = member(member(pipeline, "include"), given.items[n]);
    rf_add_name(pool, &path, "include");
    rf_add_name(pool, &path, given.items[n]);
  }
  if (n < given.count && !rf_has_word(COPY_KEYS, given.items[n]))
    rf_fail(RF_USAGE, "%s: expected %s_NODE.PARAM=VALUE, or %s.shared.PARAM=VALUE", place,
            rf_join_names(pool, (RfNames){n, given.items}, "_"),
            rf_join_names(pool, (RfNames){n, given.items}, "."));
  for (; n < given.count; n++) rf_add_name(pool, &path, given.items[n]);
  return path;
}

// Fills in the levels `include`, `nodes` and `params`, which a setting may leave out.
static RfNames full_path(RfPool *pool, const Value *pipeline, RfNames given, const Value *value) {
  const char *first = given.items[0];
  if (rf_has_word(PIPELINE_KEYS, first) && !rf_same_text(first, "extends")) return given;
  if (member(member(pipeline, "include"), first))
    return path_in_copy(pool, pipeline, given, value->place);
  const Value *nodes =
      expect_map(member(flatten_pipeline(pool, pipeline).pipeline, "nodes"), "nodes");
  if (rf_same_text(first, "include") && !member(nodes, first)) return given;
  const bool adds_node =
      given.count == 1 ? value->kind == VALUE_MAP : rf_same_text(given.items[1], "module");
  if (!member(nodes, first) && !adds_node) {
    if (given.count == 1 && value->kind != VALUE_NULL)
      rf_fail(RF_USAGE, "%s: expected NODE.%s=VALUE, or shared.%s=VALUE for every node that has it",
              value->place, first, first);
    RfNames known = rf_split_text(pool, "shared", " ");
    const Value *named[] = {member(pipeline, "include"), nodes};
    for (int n = 0; n < COUNT_OF(named); n++)
      for (int i = 0; i < count_of(named[n]); i++)
        if (named[n]->members[i].value->kind != VALUE_NULL)
          rf_add_name(pool, &known, named[n]->members[i].key);
    rf_fail(RF_USAGE, "%s: no node '%s'; %s", value->place, first, rf_suggest(pool, first, known));
  }
  RfNames path = rf_split_text(pool, "nodes", " ");
  for (int i = 0; i < given.count; i++) {
    if (i == 1 && !rf_has_word(NODE_KEYS, given.items[i])) rf_add_name(pool, &path, "params");
    rf_add_name(pool, &path, given.items[i]);
  }
  return path;
}

const Value *setting_as_yaml(RfPool *pool, const Value *pipeline, const char *setting) {
  const char *place = rf_text(pool, "--set %s", setting), *equals = strchr(setting, '=');
  const int name_length = equals ? (int)(equals - setting) : 0;
  const RfNames given = rf_split_text(pool, rf_text(pool, "%.*s", name_length, setting), ". ");
  if (!equals || !equals[1] || given.count == 0)
    rf_fail(RF_USAGE, "%s: expected NODE.PARAM=VALUE", place);
  const Value *change = parse_yaml(pool, equals + 1, place, false);
  const RfNames path = full_path(pool, pipeline, given, change);
  for (int i = path.count - 1; i >= 0; i--) change = map_of(pool, path.items[i], change);
  return change;
}

const Value *apply_settings(RfPool *pool, const Value *pipeline, RfNames settings) {
  for (int i = 0; i < settings.count; i++) {
    const Value *change = setting_as_yaml(pool, pipeline, settings.items[i]);
    pipeline = merge_values(pool, pipeline, load_copies(pool, change, NULL, &(int){0}), false);
  }
  return pipeline;
}
