#include "engine/config/pipeline.h"

#include <libgen.h>
#include <string.h>

#include "engine/base/system.h"

enum { MAX_FILE_BYTES = 1000000, MAX_FILES = 64 };

typedef struct Extending {
  const char *path;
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
  expect_keys(pool, known, "pipeline", rf_split_text(pool, PIPELINE_KEYS, " "));
  return known;
}

static const Value *load_file(RfPool *pool, const char *path, const Extending *by, int *n_files) {
  const Value *file = parse_yaml(pool, read_text_file(pool, path, MAX_FILE_BYTES), path, true);
  if (file->kind == VALUE_NULL) rf_fail(RF_USAGE, "%s: the file is empty", path);
  file = known_part(pool, expect_map(file, "pipeline"));
  const Extending here = {absolute_path(pool, path), by};
  const char *folder = dirname(rf_text(pool, "%s", path));
  const Value *parents = as_list(pool, member(file, "extends")), *base = NULL;
  for (int i = 0; i < count_of(parents); i++) {
    const Value *name = parents->members[i].value;
    const char *parent = locate(pool, expect_text(name, "extends"), folder,
                                rf_text(pool, "%s: extends: ", name->place));
    for (const Extending *child = &here; child; child = child->by)
      if (rf_same_text(child->path, absolute_path(pool, parent)))
        reject_yaml(name, "extends", "a cycle: %s extends this file", parent);
    if (++*n_files > MAX_FILES)
      reject_yaml(name, "extends", "more than the limit of %d files", MAX_FILES);
    base = merge_values(pool, base, load_file(pool, parent, &here, n_files), false);
  }
  return merge_values(pool, base, file, false);
}

const Value *load_pipeline(RfPool *pool, const char *name_or_path) {
  int n_files = 1;
  return load_file(pool, locate(pool, name_or_path, NULL, ""), NULL, &n_files);
}

// Fills in the levels `nodes` and `params`, which a setting may leave out.
static RfNames full_path(RfPool *pool, const Value *pipeline, RfNames given, const Value *value) {
  const char *first = given.items[0];
  if (rf_has_word(PIPELINE_KEYS, first) && !rf_same_text(first, "extends")) return given;
  const Value *nodes = expect_map(member(pipeline, "nodes"), "nodes");
  const bool adds_node =
      given.count == 1 ? value->kind == VALUE_MAP : rf_same_text(given.items[1], "module");
  if (!member(nodes, first) && !adds_node) {
    if (given.count == 1 && value->kind != VALUE_NULL)
      rf_fail(RF_USAGE, "%s: expected NODE.%s=VALUE, or shared.%s=VALUE for every node that has it",
              value->place, first, first);
    RfNames known = rf_split_text(pool, "shared", " ");
    for (int i = 0; i < count_of(nodes); i++)
      if (nodes->members[i].value->kind != VALUE_NULL)
        rf_add_name(pool, &known, nodes->members[i].key);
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
  for (int i = path.count - 1; i >= 0; i--) {
    Value *map = new_value(pool, VALUE_MAP, place);
    put_member(pool, map, path.items[i], change);
    change = map;
  }
  return change;
}

const Value *apply_settings(RfPool *pool, const Value *pipeline, RfNames settings) {
  for (int i = 0; i < settings.count; i++)
    pipeline =
        merge_values(pool, pipeline, setting_as_yaml(pool, pipeline, settings.items[i]), false);
  return pipeline;
}
