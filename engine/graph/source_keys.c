// The keys that only a source node has: `simulation`, `optional` and `tables`.
#include "engine/graph/stages.h"

static ColumnMapping read_column(RfPool *pool, const MapEntry *entry, const char *table) {
  const char *what = rf_text(pool, "%s.columns.%s", table, entry->key);
  ColumnMapping mapping = {entry->key, entry->key, 1};
  if (entry->value->kind != VALUE_MAP) {
    mapping.from = expect_text(entry->value, what);
    return mapping;
  }
  expect_keys(pool, entry->value, what, rf_split_text(pool, "from scale", " "));
  const Value *from = member(entry->value, "from"), *scale = member(entry->value, "scale");
  if (from) mapping.from = expect_text(from, what);
  if (scale) mapping.scale = expect_number(scale, what);
  if (scale && !isnormal(mapping.scale)) reject_yaml(scale, what, "a scale is finite and not 0");
  return mapping;
}

static RowFilter read_filter(RfPool *pool, const MapEntry *entry, const char *table) {
  const char *what = rf_text(pool, "%s.where.%s", table, entry->key);
  RowFilter filter = {.from = entry->key, .min = -HUGE_VAL, .max = HUGE_VAL};
  if (entry->value->kind == VALUE_MAP) {
    expect_keys(pool, entry->value, what, rf_split_text(pool, "min max", " "));
    if (member(entry->value, "min")) filter.min = expect_number(member(entry->value, "min"), what);
    if (member(entry->value, "max")) filter.max = expect_number(member(entry->value, "max"), what);
    return filter;
  }
  const Value *list = as_list(pool, entry->value);
  if (list->count == 0) reject_yaml(list, what, "an empty list would keep no row");
  double *values = NEW(pool, double, list->count);
  for (int i = 0; i < list->count; i++) values[i] = expect_number(list->members[i].value, what);
  filter.n_values = list->count;
  filter.values = values;
  return filter;
}

static TableRequest read_table(RfPool *pool, const RfFileTable *table, const Value *yaml,
                               const char *what) {
  TableRequest request = {.table = table};
  expect_keys(pool, yaml, what, rf_split_text(pool, "file columns where", " "));
  if (member(yaml, "file")) request.file = expect_text(member(yaml, "file"), what);

  const Value *columns = member(yaml, "columns");
  RfNames known = rf_column_names(pool, table->type, rf_column_set(table->type, "*"));
  if (table->kind == FILE_EVENTS) rf_add_name(pool, &known, "event");
  expect_keys(pool, columns, rf_text(pool, "%s.columns", what), known);
  ColumnMapping *mappings = NEW(pool, ColumnMapping, count_of(columns));
  for (int i = 0; i < count_of(columns); i++)
    if (columns->members[i].value->kind != VALUE_NULL)
      mappings[request.n_columns++] = read_column(pool, &columns->members[i], what);
  request.columns = mappings;

  const Value *where = expect_map(member(yaml, "where"), rf_text(pool, "%s.where", what));
  RowFilter *filters = NEW(pool, RowFilter, count_of(where));
  for (int i = 0; i < count_of(where); i++)
    if (where->members[i].value->kind != VALUE_NULL)
      filters[request.n_filters++] = read_filter(pool, &where->members[i], what);
  request.filters = filters;
  return request;
}

// Without a description of its detector a simulator is left unbound, and only --simulate fails.
static bool is_described(const RfSimulator *simulator, const Value *own, const Value *shared) {
  for (const RfParam *param = simulator->params; !own && param && param->name; param++)
    if (!param->fallback && !member(shared, param->name)) return false;
  return true;
}

void read_source_keys(Node *node) {
  RfPool *pool = node->graph->pool;
  const RfSource *source = node->module->source;
  node->source = NEW(pool, SourceKeys, 1);
  const Value *optional = member(node->yaml, "optional");
  node->source->optional =
      optional && expect_bool(optional, rf_text(pool, "%s.optional", node->name));

  const Value *tables = member(node->yaml, "tables");
  RfNames names = {0};
  for (const RfFileTable *const *table = source->tables; *table; table++)
    rf_add_name(pool, &names, (*table)->name);
  expect_keys(pool, tables, rf_text(pool, "%s.tables", node->name), names);
  node->source->n_tables = names.count;
  node->source->tables = NEW(pool, TableRequest, names.count);
  for (int i = 0; source->tables[i]; i++)
    node->source->tables[i] = read_table(pool, source->tables[i], member(tables, names.items[i]),
                                         rf_text(pool, "%s.tables.%s", node->name, names.items[i]));

  const Value *own = member(node->yaml, "simulation");
  const Value *shared = member(node->graph->pipeline, "shared");
  if (own && !source->simulator) reject_yaml(own, node->name, "this source has no simulator");
  if (source->simulator && is_described(source->simulator, own, shared))
    node->source->simulation =
        bind_params(pool, source->simulator->params, source->simulator->params_size,
                    (ParamSources){rf_text(pool, "%s.simulation", node->name), node->place, own,
                                   shared, node->params.records});
}
