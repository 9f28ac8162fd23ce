// Checked access to Arrow arrays. A malformed one fails, naming the field's place.
#pragma once

#include "engine/source/files/memory_table.h"

// Some rows of an array. Arrow adds the offsets of all the structs around it, and `first` has them.
typedef struct {
  const struct ArrowSchema *schema;
  const struct ArrowArray *array;
  int64_t first, count;
  const char *place;
  RfPool *pool;
  const void *valid, *offsets; // the array's own, or copies of those that lie on a GPU
} ArrowField;

ArrowField field_rows(RfPool *pool, const struct ArrowSchema *schema,
                      const struct ArrowArray *array, int64_t first, int64_t count,
                      const char *place);
ArrowField child_of(ArrowField parent, int64_t child);
const char *name_of(ArrowField field);
int64_t first_null(ArrowField field); // -1 if there is none

bool is_list(const struct ArrowSchema *schema);
int64_t offset_at(ArrowField list, int64_t row);
ArrowField items_of(ArrowField list);

// Describes a struct array's columns in a table, whose place, first_row and index are for messages.
// A column's problem matters only if something reads it. Nothing refers to the schema afterwards.
void import_columns(RfPool *pool, ArrowField rows, MemoryTable *table);
