#include "engine/graph/table_keys.h"

#include <math.h>
#include <stdlib.h>

static int bits_in(const Value *value, const char *what, int low, int high) {
  const int64_t number = expect_integer(value, what);
  if (number < low || number > high)
    reject_yaml(value, what, "expected a number from %d to %d", low, high);
  return (int)number;
}

static void read_from(RfPool *pool, ColumnMapping *mapping, const Value *from, const char *what) {
  if (from->kind != VALUE_LIST) {
    mapping->from = expect_text(from, what);
    return;
  }
  if (from->count < 1 || from->count > MAX_JOINED)
    reject_yaml(from, what, "a key joins 1 to %d columns", MAX_JOINED);
  mapping->from = NULL;
  for (int i = 0; i < from->count; i++)
    rf_add_name(pool, &mapping->joined, expect_text(from->members[i].value, what));
}

static void read_bits(ColumnMapping *mapping, const Value *bits, const char *what) {
  if (bits->kind != VALUE_LIST || bits->count != 2 || !mapping->from)
    reject_yaml(bits, what, "`bits` is [lowest, highest] of one column, counted from 0");
  mapping->first_bit = bits_in(bits->members[0].value, what, 0, 63);
  mapping->n_bits =
      bits_in(bits->members[1].value, what, mapping->first_bit, 63) - mapping->first_bit + 1;
}

static void read_widths(RfPool *pool, ColumnMapping *mapping, const Value *list, const char *what) {
  if (list->kind != VALUE_LIST || !list->count || list->count != mapping->joined.count)
    reject_yaml(list, what, "`widths` lists the bits of each of the columns that `from` joins");
  int *widths = NEW(pool, int, list->count), total = 0;
  for (int i = 0; i < list->count; i++)
    total += widths[i] = bits_in(list->members[i].value, what, 1, 63);
  if (total > 64) reject_yaml(list, what, "the widths add up to %d bits, and a key has 64", total);
  mapping->widths = widths;
}

static ColumnMapping read_column(RfPool *pool, const MapEntry *entry, const char *what) {
  ColumnMapping mapping = {.column = entry->key, .from = entry->key, .scale = 1};
  const Value *yaml = entry->value;
  if (yaml->kind != VALUE_MAP) {
    read_from(pool, &mapping, yaml, what);
    return mapping;
  }
  expect_keys(pool, yaml, what, rf_split_text(pool, "from scale bits widths link", " "));
  const Value *scale = member(yaml, "scale");
  if (member(yaml, "from")) read_from(pool, &mapping, member(yaml, "from"), what);
  if (member(yaml, "bits")) read_bits(&mapping, member(yaml, "bits"), what);
  if (member(yaml, "widths")) read_widths(pool, &mapping, member(yaml, "widths"), what);
  if (scale) mapping.scale = expect_number(scale, what);
  if (scale && !isnormal(mapping.scale)) reject_yaml(scale, what, "a scale is finite and not 0");
  return mapping;
}

// The table that a link leads to, with the columns LINKED_VALUE and LINKED_KEY.
static const RfFileTable *linked_table(RfPool *pool, const RfFileTable *owner, const char *column) {
  RfColumn columns[] = {[LINKED_VALUE] = owner->type->columns[rf_find_column(owner->type, column)],
                        [LINKED_KEY] = {"link", TYPE_I64, sizeof(int64_t), "", ""}};
  const char *name = rf_text(pool, "%s.%s", owner->name, column);
  const RfTableType type = {.name = name,
                            .columns = rf_pool_copy(pool, columns, sizeof columns),
                            .n_columns = COUNT_OF(columns)};
  const RfFileTable table = {
      .name = name,
      .kind = FILE_EVENTS,
      .type = rf_pool_copy(pool, &type, sizeof type),
      .optional = true,
      .identifiers = rf_text(pool, "link %s", owner->identifiers ? owner->identifiers : ""),
      .not_finite = owner->not_finite};
  return rf_pool_copy(pool, &table, sizeof table);
}

// Moves the mapping to a request for the linked table, and leaves it the column that leads there.
static TableRequest follow_link(RfPool *pool, const RfFileTable *owner, ColumnMapping *mapping,
                                const Value *link, const char *what) {
  expect_keys(pool, link, what, rf_split_text(pool, "table by to", " "));
  if (!member(link, "table") || !member(link, "by"))
    reject_yaml(link, what,
                "a link needs the other `table`, and the column `by` which this one points there");
  if (owner->kind != FILE_EVENTS || rf_same_text(mapping->column, "event"))
    reject_yaml(link, what, "a link leads from a row of an event to another row of that event");
  const Value *to = member(link, "to");
  const ColumnMapping columns[] = {*mapping,
                                   {.column = "link", .from = to ? expect_text(to, what) : NULL}};
  const TableRequest linked = {.table = linked_table(pool, owner, mapping->column),
                               .file = expect_text(member(link, "table"), what),
                               .n_columns = to ? 2 : 1,
                               .columns = rf_pool_copy(pool, columns, sizeof columns)};
  *mapping = (ColumnMapping){.column = mapping->column,
                             .from = expect_text(member(link, "by"), what),
                             .scale = 1,
                             .link = linked.table->name};
  return linked;
}

static long double exact_number(const Value *value, const char *what) {
  const double number = expect_number(value, what);
  return isfinite(number) && fabs(number) >= 0x1p53 ? strtold(value->text, NULL)
                                                    : (long double)number;
}

static RowFilter read_filter(RfPool *pool, const MapEntry *entry, const char *table) {
  const char *what = rf_text(pool, "%s.where.%s", table, entry->key);
  RowFilter filter = {.from = entry->key, .min = -HUGE_VALL, .max = HUGE_VALL};
  if (entry->value->kind == VALUE_MAP) {
    expect_keys(pool, entry->value, what, rf_split_text(pool, "min max", " "));
    if (member(entry->value, "min")) filter.min = exact_number(member(entry->value, "min"), what);
    if (member(entry->value, "max")) filter.max = exact_number(member(entry->value, "max"), what);
    return filter;
  }
  const Value *list = as_list(pool, entry->value);
  if (list->count == 0) reject_yaml(list, what, "an empty list would keep no row");
  long double *values = NEW(pool, long double, list->count);
  for (int i = 0; i < list->count; i++) values[i] = exact_number(list->members[i].value, what);
  filter.n_values = list->count;
  filter.values = values;
  return filter;
}

static void read_columns(RfPool *pool, SourceKeys *keys, int position, const Value *columns,
                         const char *table_key) {
  const RfFileTable *table = keys->tables[position].table;
  RfNames known = rf_column_names(pool, table->type, rf_column_set(table->type, "*"));
  if (table->kind == FILE_EVENTS) rf_add_name(pool, &known, "event");
  expect_keys(pool, columns, rf_text(pool, "%s.columns", table_key), known);
  ColumnMapping *mappings = NEW(pool, ColumnMapping, count_of(columns));
  int count = 0;
  for (int i = 0; i < count_of(columns); i++) {
    const MapEntry *entry = &columns->members[i];
    if (entry->value->kind == VALUE_NULL) continue;
    const char *what = rf_text(pool, "%s.columns.%s", table_key, entry->key);
    ColumnMapping *mapping = &mappings[count++];
    *mapping = read_column(pool, entry, what);
    const Value *link = entry->value->kind == VALUE_MAP ? member(entry->value, "link") : NULL;
    if (!link) continue;
    const TableRequest linked =
        follow_link(pool, table, mapping, link, rf_text(pool, "%s.link", what));
    *APPEND(pool, keys->tables, keys->n_tables) = linked;
  }
  keys->tables[position].n_columns = count;
  keys->tables[position].columns = mappings;
}

static void read_table(RfPool *pool, SourceKeys *keys, int position, const Value *yaml,
                       const char *what) {
  expect_keys(pool, yaml, what, rf_split_text(pool, "file columns where", " "));
  read_columns(pool, keys, position, member(yaml, "columns"), what);
  TableRequest *request = &keys->tables[position];
  if (member(yaml, "file")) request->file = expect_text(member(yaml, "file"), what);
  const Value *where = expect_map(member(yaml, "where"), rf_text(pool, "%s.where", what));
  RowFilter *filters = NEW(pool, RowFilter, count_of(where));
  for (int i = 0; i < count_of(where); i++)
    if (where->members[i].value->kind != VALUE_NULL)
      filters[request->n_filters++] = read_filter(pool, &where->members[i], what);
  request->filters = filters;
}

void read_table_requests(Node *node, const RfFileTable *const *files) {
  RfPool *pool = node->graph->pool;
  SourceKeys *keys = node->source;
  RfNames names = {0};
  for (const RfFileTable *const *table = files; *table; table++) {
    rf_add_name(pool, &names, (*table)->name);
    APPEND(pool, keys->tables, keys->n_tables)->table = *table;
  }
  const Value *tables = member(node->yaml, "tables");
  expect_keys(pool, tables, rf_text(pool, "%s.tables", node->name), names);
  for (int i = 0; i < names.count; i++)
    read_table(pool, keys, i, member(tables, names.items[i]),
               rf_text(pool, "%s.tables.%s", node->name, names.items[i]));
  for (int i = 1; i < keys->n_tables; i++)
    keys->tables[i].usual_event = find_mapping(keys->tables, "event");
}
