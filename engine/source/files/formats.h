// The formats that a table's file may have, and the reader of each: the library's or the host's.
#pragma once

#include "engine/base/readers.h"
#include "engine/source/files/survey.h"

// The endings of the files that can be read: ".csv" and so on, the library's own first.
RfNames format_endings(RfPool *pool, Readers readers);
// The one that this name has, even that of a known format without a reader; or NULL.
const char *format_ending(Readers readers, const char *name);
bool is_builtin_format(const char *name);
bool is_binary_file(Readers readers, const char *name);       // for a table that may be
const Reader *find_reader(Readers readers, const char *name); // NULL if the host has none

// For a known format that is not built in; `verb` is "read" or "written".
const char *installation_advice(RfPool *pool, const char *path, const char *ending,
                                const char *verb);
// If BASE with some ending is a file of a format that has no reader here, it says what to install;
// otherwise it is NULL.
const char *unreadable_file(RfPool *pool, Readers readers, const char *base);

// Whether a file holds a table of this name among others, as a ROOT file may; and its columns.
bool file_has_table(RfPool *pool, Readers readers, const char *path, const char *name,
                    RfNames *columns);

// Fails, naming the place, if the file is damaged or lacks a required column.
StoredTable *read_table_file(RfPool *pool, Readers readers, FileCache *cache, const char *path,
                             const char *name, int n_wanted, const WantedColumn *wanted);
void survey_table_file(RfPool *pool, Readers readers, const char *path, const char *name,
                       Survey *survey);
