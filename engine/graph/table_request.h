// How YAML (a source's `tables` key) adapts a table to other people's names, units and rows.
#pragma once

#include "recoflow/table.h"

enum { MAX_JOINED = 8 };

// What else a file may call its column `event`.
#define EVENT_ALIASES "event_id event_number"

typedef struct {
  const char *column;    // ours; may be "event"
  const char *from;      // the file's name for it; NULL if it is joined
  double scale;          // real columns are multiplied by it
  int first_bit, n_bits; // a field of `from`, unless n_bits is 0
  RfNames joined;        // the file's columns that make it together
  const int *widths;     // their bits, or NULL for the rule of join_values()
  // If not NULL, the value is the column LINKED_VALUE of the request of this name, and `from` says
  // in which row: by its number within the event, or by its LINKED_KEY if that is asked for.
  const char *link;
} ColumnMapping;

enum { LINKED_VALUE, LINKED_KEY };

static inline bool is_derived(const ColumnMapping *mapping) {
  return mapping && (mapping->n_bits || mapping->joined.count);
}

// A long double holds every 64-bit identifier exactly.
typedef struct {
  const char *from; // any numeric column of the file, or one of ours that is derived
  int n_values;     // a row is kept if it has one of these values, or, if there are none,
  const long double *values;
  long double min, max; // if it lies in this closed range
} RowFilter;

typedef struct {
  const RfFileTable *table;
  const char *file; // if not NULL, it overrides the table's name and file
  int n_columns, n_filters;
  const ColumnMapping *columns; // these override the table's aliases
  const RowFilter *filters;
  // How the source's first table names its events, which holds here too unless it has its own.
  const ColumnMapping *usual_event;
} TableRequest;

static inline const ColumnMapping *find_mapping(const TableRequest *request, const char *column) {
  for (int i = 0; i < request->n_columns; i++)
    if (rf_same_text(request->columns[i].column, column)) return &request->columns[i];
  return NULL;
}

// A column of an input, as its first rows show it.
typedef struct {
  const char *name;
  RfValueType type; // float64 unless that would round a whole number; TYPE_OPAQUE if no numbers
} FoundColumn;

// The columns that a source of any table finds in its first input.
typedef struct Survey {
  const char *source, *place;
  int count;
  FoundColumn *columns;
  const struct Survey *next;
} Survey;
