#include "engine/config/include.h"

#include <ctype.h>
#include <string.h>

// How the names within one copy read from outside it.
typedef struct {
  RfPool *pool;
  const char *name;
  const Value *nodes, *inputs;
  RfNames wired; // every node that its wires have named
} Renaming;

void check_name(const MapEntry *entry, const char *what) {
  bool plain = isalpha((unsigned char)entry->key[0]);
  for (const char *c = entry->key; *c; c++) plain &= isalnum((unsigned char)*c) || strchr("_-", *c);
  if (!plain)
    rf_fail(RF_USAGE, "%s: '%.80s' cannot name %s: use a letter, then letters, digits, _ and -",
            entry->place, entry->key, what);
  if (rf_has_word(PIPELINE_KEYS " read upload download hash write null Null NULL", entry->key))
    rf_fail(RF_USAGE, "%s: '%s' is a reserved word and cannot name %s; is it indented too far?",
            entry->place, entry->key, what);
}

static const char *prefixed(const Renaming *renaming, const char *name) {
  return rf_text(renaming->pool, "%s_%s", renaming->name, name);
}

// NODE or NODE.TABLE, or a list or map of them. A node that the chain lacks is one outside it.
static const Value *renamed_wires(Renaming *renaming, const Value *wires) {
  RfPool *pool = renaming->pool;
  if (wires->kind != VALUE_SCALAR) {
    Value *each = copy_of(pool, wires);
    for (int i = 0; i < each->count; i++)
      each->members[i].value = renamed_wires(renaming, each->members[i].value);
    return each;
  }
  const char *table = wires->text + strcspn(wires->text, ".");
  const char *node = rf_text(pool, "%.*s", (int)(table - wires->text), wires->text);
  if (rf_find_name(renaming->wired, node) < 0) rf_add_name(pool, &renaming->wired, node);
  const Value *outside = member(renaming->inputs, node);
  if (outside) {
    const char *other = expect_text(outside, rf_text(pool, "%s.inputs.%s", renaming->name, node));
    if (!*table) return outside;
    return new_scalar(pool, rf_text(pool, "%.*s%s", (int)strcspn(other, "."), other, table),
                      outside->place);
  }
  if (!find_member(renaming->nodes, node)) return wires;
  return new_scalar(pool, prefixed(renaming, wires->text), wires->place);
}

static void rename_member(Renaming *renaming, Value *map, const char *key) {
  if (member(map, key))
    put_member(renaming->pool, map, key, renamed_wires(renaming, member(map, key)));
}

static const Value *removal(RfPool *pool, const Value *removed, const char *place) {
  Value *null = new_value(pool, VALUE_NULL, place);
  null->removed = removed;
  return null;
}

static const Value *renamed_node(Renaming *renaming, const MapEntry *entry, const Value *node) {
  RfPool *pool = renaming->pool;
  if (node->removed)
    return removal(pool, renamed_node(renaming, entry, node->removed), node->place);
  if (node->kind != VALUE_MAP) return node;
  Value *renamed = copy_of(pool, node);
  if (!member(node, "module"))
    put_member(pool, renamed, "module", new_scalar(pool, entry->key, entry->place));
  rename_member(renaming, renamed, "inputs");
  rename_member(renaming, renamed, "when");
  return renamed;
}

// A bare name may be a table's, which the prefix then confines to this copy.
static const Value *renamed_table(Renaming *renaming, const Value *name) {
  const Value *renamed = renamed_wires(renaming, name);
  if (renamed != name || strchr(name->text, '.')) return renamed;
  return new_scalar(renaming->pool, prefixed(renaming, name->text), name->place);
}

static const Value *renamed_store_entry(Renaming *renaming, const Value *entry) {
  if (entry->kind != VALUE_MAP) return renamed_table(renaming, entry);
  Value *renamed = copy_of(renaming->pool, entry);
  if (member(entry, "table"))
    put_member(renaming->pool, renamed, "table", renamed_table(renaming, member(entry, "table")));
  rename_member(renaming, renamed, "when");
  return renamed;
}

static void add_copy(RfPool *pool, FlatPipeline *flat, const MapEntry *entry, Value *nodes,
                     Value *store) {
  check_name(entry, "a copy");
  const bool removed = entry->value->kind == VALUE_NULL;
  const Value *given = removed ? entry->value->removed : entry->value;
  if (!given) rf_fail(RF_USAGE, "%s: there is no copy '%s' to remove", entry->place, entry->key);
  const FlatPipeline chain = flatten_pipeline(pool, given);
  Renaming renaming = {pool,
                       entry->key,
                       expect_map(member(chain.pipeline, "nodes"), "nodes"),
                       expect_map(member(given, "inputs"), "inputs"),
                       {0}};
  if (count_of(renaming.nodes) == 0)
    rf_fail(RF_USAGE, "%s: %s: the copy has no nodes; name its chain with `extends`", entry->place,
            entry->key);

  ChainCopy copy = {entry->key, entry->key, expect_map(member(given, "shared"), "shared"), {0}};
  for (int i = 0; i < renaming.nodes->count; i++) {
    const MapEntry *node = &renaming.nodes->members[i];
    if (member(renaming.inputs, node->key)) continue;
    const char *name = prefixed(&renaming, node->key);
    if (find_member(nodes, name))
      rf_fail(RF_USAGE, "%s: %s: another copy has a node %s too; rename one of the copies",
              entry->place, entry->key, name);
    const Value *renamed = renamed_node(&renaming, node, node->value);
    if (removed && renamed->kind != VALUE_NULL) renamed = removal(pool, renamed, entry->place);
    *APPEND(pool, nodes->members, nodes->count) = (MapEntry){name, node->place, renamed};
    rf_add_name(pool, &copy.nodes, name);
  }
  expect_keys(pool, renaming.inputs, rf_text(pool, "%s.inputs", entry->key), renaming.wired);
  const Value *entries = removed ? NULL : as_list(pool, member(chain.pipeline, "store"));
  for (int i = 0; i < count_of(entries); i++)
    add_item(pool, store, renamed_store_entry(&renaming, entries->members[i].value));

  for (const ChainCopy *inner = chain.copies; inner < chain.copies + chain.n_copies; inner++) {
    ChainCopy seen = {prefixed(&renaming, inner->name),
                      rf_text(pool, "%s.%s", entry->key, inner->path),
                      inner->shared,
                      {0}};
    for (int i = 0; i < inner->nodes.count; i++)
      rf_add_name(pool, &seen.nodes, prefixed(&renaming, inner->nodes.items[i]));
    *APPEND(pool, flat->copies, flat->n_copies) = seen;
  }
  *APPEND(pool, flat->copies, flat->n_copies) = copy;
}

FlatPipeline flatten_pipeline(RfPool *pool, const Value *pipeline) {
  FlatPipeline flat = {.pipeline = pipeline};
  const Value *copies = expect_map(member(pipeline, "include"), "include");
  if (!copies) return flat;
  const Value *own = expect_map(member(pipeline, "nodes"), "nodes");
  Value *nodes = new_value(pool, VALUE_MAP, copies->place);
  Value *store = new_value(pool, VALUE_LIST, copies->place);
  for (int i = 0; i < copies->count; i++) {
    const MapEntry *entry = &copies->members[i];
    if (member(own, entry->key))
      rf_fail(RF_USAGE, "%s: '%s' names both a copy and a node", entry->place, entry->key);
    add_copy(pool, &flat, entry, nodes, store);
  }
  // A node that was rewired out here, and then removed, passes its new input through.
  for (int i = 0; i < count_of(own); i++)
    if (own->members[i].value->removed && member(nodes, own->members[i].key))
      put_member(pool, nodes, own->members[i].key,
                 merge_values(pool, member(nodes, own->members[i].key),
                              own->members[i].value->removed, false));
  Value *whole = copy_of(pool, pipeline);
  put_member(pool, whole, "nodes", merge_values(pool, nodes, own, false));
  if (!find_member(pipeline, "store")) put_member(pool, whole, "store", store);
  flat.pipeline = whole;
  return flat;
}

const Value *shared_in_copies(RfPool *pool, const FlatPipeline *flat, const char *node) {
  const Value *merged = NULL;
  for (int i = flat->n_copies - 1; i >= 0; i--) {
    const ChainCopy *copy = &flat->copies[i];
    if (copy->shared && in_copy(copy, node)) // the key says how to merge
      merged = merge_values(pool, merged, map_of(pool, "shared", copy->shared), false);
  }
  return member(merged, "shared");
}
