// Tables that a host's reader gives as a stream of Arrow arrays. Each array is copied to the
// temporary file and released.
#pragma once

#include "engine/base/readers.h"
#include "engine/source/files/survey.h"

// If so, it gives the names of its columns.
bool reader_has_table(RfPool *pool, const Reader *reader, const char *path, const char *name,
                      RfNames *columns);

// Reads the table of this name, or else the file's only one.
void read_arrow_table(RfPool *pool, const Reader *reader, const char *name, StoredTable *table,
                      const WantedColumn *wanted);
void survey_arrow_table(RfPool *pool, const Reader *reader, const char *path, const char *name,
                        Survey *survey);
