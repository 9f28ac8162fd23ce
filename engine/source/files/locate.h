// From the paths that the user gave to the files of each table.
#pragma once

#include "engine/source/files/dataset.h"

// The files that hold one set of events: hits.npz and particles.npz, say, or event007-hits.csv and
// event007-particles.csv. One ROOT file may hold several tables.
typedef struct {
  int input;          // the position of the input that it came from
  int64_t number;     // in the files' names, or 0
  const char **paths; // for each table; NULL where an optional one is missing
} FileSet;

// The last of the tables is `events`, which goes with other tables and never stands alone.
const FileSet *locate_file_sets(RfPool *pool, Readers readers, RfNames inputs, int n_tables,
                                const TableRequest *tables, int *count);

// A shell pattern also brings the files of those `tables` that have no events. Returns the others.
RfNames event_inputs(RfPool *pool, Readers readers, RfNames inputs, int n_tables,
                     const TableRequest *tables);

// A table's name in file names.
const char *table_stem(const TableRequest *request);
// The file FOLDER/STEM with the ending of any format; NULL if there is none.
const char *locate_table(RfPool *pool, Readers readers, const char *folder, const char *stem);
_Noreturn void fail_no_table(RfPool *pool, Readers readers, const char *folder, const char *stem,
                             const char *advice);
// For an optional table that was not found: it may be there in a format that only a host reads.
void warn_of_unreadable(RfPool *pool, Readers readers, const char *folder, const char *stem);
// A path if it is a folder, or else the folder that it is in.
const char *folder_of(RfPool *pool, const char *path);
