// Writes a table of a data set as CSV or uncompressed npz, a piece at a time.
#pragma once

#include "recoflow/table.h"

typedef struct TableWriter TableWriter;

// The path's ending, .csv or .npz, chooses the format. Only names and types of the columns matter.
TableWriter *table_writer_open(RfPool *pool, const char *path, int n_columns,
                               const RfColumn *columns);
void table_writer_add(TableWriter *writer, int64_t n_rows, const void *const *values);
// The file appears under its name only now, so a failed export leaves no half of one.
void table_writer_finish(TableWriter *writer);
