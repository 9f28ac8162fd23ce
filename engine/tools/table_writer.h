// Writes a data set's tables a piece at a time: as CSV or uncompressed npz, or through the host.
#pragma once
#include "engine/base/readers.h"
#include "engine/tools/output_file.h"
#include "recoflow/table.h"

typedef struct {
  const char *folder, *ending;
  const Writer *writer; // NULL for .csv and .npz
  OutputFile *file;     // if not NULL, it takes all the tables, and its owner finishes it
} Destination;

const char *table_path(RfPool *pool, Destination to, const char *table);

extern const RfColumn event_column;

typedef struct TableWriter TableWriter;

// Only names and types of the columns matter.
TableWriter *table_writer_open(RfPool *pool, Destination to, const char *table, int n_columns,
                               const RfColumn *columns);
void table_writer_add(TableWriter *writer, int64_t n_rows, const void *const *values);
void table_writer_finish(TableWriter *writer);
