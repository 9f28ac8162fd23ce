// How YAML (a source's `tables` key) adapts a table to other people's names, units and rows.
#pragma once

#include "recoflow/table.h"

typedef struct {
  const char *column; // ours; may be "event"
  const char *from;   // the file's name for it
  double scale;       // real columns are multiplied by it
} ColumnMapping;

typedef struct {
  const char *from; // any numeric column of the file
  int n_values;     // a row is kept if it has one of these values, or, if there are none,
  const double *values;
  double min, max; // if it lies in this closed range
} RowFilter;

typedef struct {
  const RfFileTable *table;
  const char *file; // if not NULL, it overrides the table's name and file
  int n_columns, n_filters;
  const ColumnMapping *columns; // these override the table's aliases
  const RowFilter *filters;
} TableRequest;
