// Tables that a host gives to a run or a command in place of files.
#pragma once
#include "engine/source/files/memory_table.h"

typedef struct {
  const char *source, *name;
  const struct ArrowSchema *schema;
  struct ArrowArray *array;
} HostTable;

// Takes the array over, unless it fails.
void give_table(RfPool *pool, GivenTables *given, HostTable table);
