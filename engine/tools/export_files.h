// Writes what a run stored as a data set: a folder with one file for each table.
#pragma once

#include "engine/store/database.h"
#include "engine/store/result.h"

// `format` is csv or npz. A file is named TABLE, or NODE.TABLE if several nodes stored that table;
// `events` lists the finished events, empty ones too. Writes those `chosen`, or all if none is, and
// lists them in the table `files`. NULL becomes NaN, or -1 in an integer column.
void export_files(RfPool *pool, RfResult *result, StoredRun run, const char *folder,
                  const char *format, RfNames chosen);
