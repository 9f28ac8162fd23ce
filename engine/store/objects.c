#include "engine/store/objects.h"

#include <stdlib.h>

#include "engine/base/order.h"
#include "engine/store/layout.h"

typedef struct {
  int64_t number; // its first key
  uint64_t identity, content;
} Object;

// One run's view of a table. Both statements take an event.
typedef struct {
  sqlite3_stmt *rows, *members;
  int n_objects;
  Object *objects;
} Side;

typedef struct {
  Side sides[2];
  int n_keys;
  bool numbered; // the key is no part of an object's content
} Comparison;

typedef struct {
  int count;
  const Layout *items;
} Layouts;

static uint64_t hash_columns(sqlite3_stmt *row, int first, int end) {
  uint64_t hash = 0;
  for (int column = first; column < end; column++) {
    const int type = sqlite3_column_type(row, column);
    SqlValue value = SQL_INT(sqlite3_column_int64(row, column));
    if (type == SQLITE_FLOAT) value = SQL_REAL(sqlite3_column_double(row, column));
    hash = hash_more((Hash){hash, (uint64_t)type}, &value.integer, sizeof value.integer).low;
  }
  return hash;
}

// Objects and members both come in the order of the objects' numbers.
static void identify_by_members(Side *side, int64_t event) {
  DB_BIND(side->members, SQL_INT(event));
  for (int i = 0; db_step(side->members);) {
    const int64_t number = sqlite3_column_int64(side->members, 0);
    while (i < side->n_objects && side->objects[i].number < number) i++;
    if (i < side->n_objects && side->objects[i].number == number)
      side->objects[i].identity +=
          hash_columns(side->members, 1, sqlite3_column_count(side->members));
  }
}

static int by_identity(const void *first, const void *second) {
  const Object *a = first, *b = second;
  if (a->identity != b->identity) return a->identity < b->identity ? -1 : 1;
  return COMPARED(a->content, b->content);
}

// Returns a hash of the rows as they stand, numbers included.
static uint64_t read_objects(RfPool *pool, const Comparison *comparison, Side *side,
                             int64_t event) {
  uint64_t hash = 0;
  side->n_objects = 0;
  DB_BIND(side->rows, SQL_INT(event));
  while (db_step(side->rows)) {
    const uint64_t key = hash_columns(side->rows, 0, comparison->n_keys);
    const uint64_t content =
        hash_columns(side->rows, comparison->n_keys, sqlite3_column_count(side->rows));
    const uint64_t identity = side->members ? 0 : comparison->numbered ? content : key;
    *APPEND(pool, side->objects, side->n_objects) =
        (Object){sqlite3_column_int64(side->rows, 0), identity, content};
    hash = hash_more((Hash){hash, key}, &content, sizeof content).low;
  }
  return hash;
}

static void match_objects(Side sides[2], int64_t event, TableDifference *difference) {
  for (Side *side = sides; side < sides + 2; side++) {
    if (side->members) identify_by_members(side, event);
    if (side->n_objects) qsort(side->objects, (size_t)side->n_objects, sizeof(Object), by_identity);
  }
  int i = 0, j = 0, n_matched = 0;
  while (i < sides[0].n_objects && j < sides[1].n_objects) {
    const Object *a = &sides[0].objects[i], *b = &sides[1].objects[j];
    n_matched += a->identity == b->identity;
    difference->changed += a->identity == b->identity && a->content != b->content;
    i += a->identity <= b->identity;
    j += a->identity >= b->identity;
  }
  difference->lost += sides[0].n_objects - n_matched;
  difference->gained += sides[1].n_objects - n_matched;
}

static const char *value_text(RfPool *pool, sqlite3_stmt *row, int column) {
  if (sqlite3_column_type(row, column) == SQLITE_FLOAT)
    return rf_real_text(pool, sqlite3_column_double(row, column));
  return db_column(row, column) ? rf_text(pool, "%s", db_column(row, column)) : "NULL";
}

static const char *describe_first_difference(RfPool *pool, const Side sides[2], int64_t event) {
  sqlite3_stmt *a = sides[0].rows, *b = sides[1].rows;
  DB_BIND(a, SQL_INT(event));
  DB_BIND(b, SQL_INT(event));
  int row = 0;
  for (; db_step(a) && db_step(b); row++)
    for (int column = 0; column < sqlite3_column_count(a); column++)
      if (hash_columns(a, column, column + 1) != hash_columns(b, column, column + 1))
        return rf_text(pool, "row %d has %s %s against %s", row, sqlite3_column_name(a, column),
                       value_text(pool, a, column), value_text(pool, b, column));
  return rf_text(pool, "row %d is in only one of them", row);
}

static void compare_event(RfPool *pool, Comparison *comparison, int64_t event,
                          TableDifference *difference) {
  RfPool *scratch = rf_pool_new(pool);
  Side *sides = comparison->sides;
  const bool same = read_objects(scratch, comparison, &sides[0], event) ==
                    read_objects(scratch, comparison, &sides[1], event);
  for (int i = 0; i < 2; i++) difference->rows[i] += sides[i].n_objects;
  if (!same || sides[0].members) match_objects(sides, event, difference);
  if (!same && !difference->first_difference) {
    difference->first_event = event;
    difference->first_difference = describe_first_difference(pool, sides, event);
  }
  rf_pool_free(scratch);
}

static bool lists_members_of(const Layout *members, const Layout *objects) {
  return objects->n_keys == 1 && members->n_keys > 1 &&
         rf_same_text(members->node, objects->node) &&
         rf_same_text(members->fields[0].column.name, objects->fields[0].column.name);
}

static const Layout *members_of(Layouts layouts, const Layout *objects) {
  for (int i = 0; i < layouts.count; i++)
    if (lists_members_of(&layouts.items[i], objects)) return &layouts.items[i];
  return NULL;
}

// The columns that both layouts have, keys first.
static const char *common_columns(RfPool *pool, const Layout *a, const Layout *b, bool with_reals) {
  RfNames names = {0};
  for (const Field *field = a->fields; field < a->fields + a->n_fields; field++)
    if (find_field(b, field->column.name) >= 0 && (with_reals || !rf_is_real(field->column.type)))
      rf_add_name(pool, &names, field->column.name);
  return db_quoted_names(pool, names);
}

static sqlite3_stmt *rows_of_event(RfPool *pool, StoredRun run, const Layout *layout,
                                   const char *columns) {
  return db_prepare(
      pool, run.db,
      "SELECT %s FROM \"%w\" WHERE run = %lld AND node = %Q AND event = ? ORDER BY %s", columns,
      layout->table, run.run, layout->node, field_list(pool, layout, layout->n_keys));
}

static TableDifference compare_table(RfPool *pool, const StoredRun runs[2], const Layouts all[2],
                                     const Layout *const pair[2], sqlite3_stmt *events) {
  TableDifference difference = {.table = pair[0]->table, .nodes = {pair[0]->node, pair[1]->node}};
  for (int i = 0; i < all[0].count; i++)
    difference.lists_members |= lists_members_of(pair[0], &all[0].items[i]);
  Comparison comparison = {.n_keys = pair[0]->n_keys,
                           .numbered = pair[0]->fields[0].role == ROLE_ROW_NUMBER};
  const Layout *members[] = {members_of(all[0], pair[0]), members_of(all[1], pair[1])};
  for (int i = 0; i < 2; i++) {
    Side *side = &comparison.sides[i];
    side->rows =
        rows_of_event(pool, runs[i], pair[i], common_columns(pool, pair[0], pair[1], true));
    if (members[0] && members[1])
      side->members = rows_of_event(pool, runs[i], members[i],
                                    common_columns(pool, members[0], members[1], false));
  }
  while (db_step(events))
    compare_event(pool, &comparison, sqlite3_column_int64(events, 0), &difference);
  sqlite3_reset(events);
  return difference;
}

// The same node's table; failing that the only table of that name, as when a node was removed.
static const Layout *counterpart(const Layouts all[2], const Layout *layout) {
  const Layout *namesake = NULL;
  int n_namesakes = 0;
  for (int side = 0; side < 2; side++)
    for (int i = 0; i < all[side].count; i++) {
      const Layout *other = &all[side].items[i];
      if (!rf_same_text(other->table, layout->table)) continue;
      n_namesakes++;
      if (side == 1 && rf_same_text(other->node, layout->node)) return other;
      if (side == 1) namesake = other;
    }
  return n_namesakes == 2 ? namesake : NULL;
}

TableDifference *compare_objects(RfPool *pool, const StoredRun runs[2], sqlite3_stmt *events,
                                 int *count) {
  Layouts all[2];
  for (int i = 0; i < 2; i++)
    all[i].items = load_layouts(pool, runs[i].db, runs[i].run, &all[i].count);
  TableDifference *differences = NULL;
  *count = 0;
  for (int i = 0; i < all[0].count; i++) {
    const Layout *const pair[] = {&all[0].items[i], counterpart(all, &all[0].items[i])};
    if (pair[1]) *APPEND(pool, differences, *count) = compare_table(pool, runs, all, pair, events);
  }
  return differences;
}
