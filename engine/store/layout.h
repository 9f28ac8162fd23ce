// The columns with which one node's output is stored in one run, and the table that holds them.
#pragma once

#include "engine/base/record.h"
#include "engine/store/sql.h"

typedef enum {
  ROLE_ROW_NUMBER, // a key that is the row's place within its event, and so has no values
  ROLE_KEY,
  ROLE_VALUE,
  ROLE_NULLABLE, // an integer whose -1 is NULL
} Role;

typedef struct {
  RfColumn column;
  Role role;
  int source; // its position in the RfTableType, if the layout was made from one
} Field;

typedef struct {
  const char *table, *node, *meaning;
  StorageMode storage;
  int n_fields, n_keys;
  Field *fields; // the keys first
} Layout;

Layout layout_of_output(RfPool *pool, const OutputRecord *output, StorageMode storage);

// Records the layout, and creates or widens its table.
void save_layout(RfPool *pool, sqlite3 *db, int64_t run, const Layout *layout);
Layout load_layout(RfPool *pool, sqlite3 *db, int64_t run, const char *table, const char *node);
// A run's layouts, upstream first.
Layout *load_layouts(RfPool *pool, sqlite3 *db, int64_t run, int *count);

// TABLE, or NODE.TABLE where several of the run's nodes store it. Fails if that cannot name a file.
const char *output_name(RfPool *pool, sqlite3 *db, int64_t run, const Layout *layout);

// The first `count` fields' names as SQL.
const char *field_list(RfPool *pool, const Layout *layout, int count);
int find_field(const Layout *layout, const char *name); // -1 if absent

// What SQL sees of a value. All storages use it, and so agree.
static inline SqlValue field_value(const Field *field, const void *values, int64_t row) {
  const RfValueType type = field->column.type;
  // Adding zero turns -0 into 0, as a plain table does.
  if (rf_is_real(type)) return SQL_REAL(rf_real_at(type, values, row) + 0.0);
  const int64_t integer = rf_integer_at(type, values, row);
  return field->role == ROLE_NULLABLE && integer == -1 ? SQL_NULL : SQL_INT(integer);
}
