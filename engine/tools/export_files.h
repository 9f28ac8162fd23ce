// Writes what a run stored as a data set: a file for each table, or one for all.
#pragma once

#include "engine/store/database.h"
#include "engine/store/result.h"
#include "engine/tools/table_writer.h"

// A table is named TABLE, or NODE.TABLE if several nodes stored that table;
// `events` lists the finished events, empty ones too. Writes those `chosen`, or all if none is, and
// lists them in the table `files`. NULL becomes NaN, or -1 in an integer column.
void export_files(RfPool *pool, RfResult *result, StoredRun run, Destination to, RfNames chosen);
