// A file that appears under its name only when it is whole, so a failure leaves no half of one.
#pragma once
#include <stdio.h>

#include "recoflow/text.h"

typedef struct {
  const char *path, *unfinished_path;
  FILE *stream;
} OutputFile;

// Creates its folder too. Unless it is finished, it goes with the pool.
OutputFile *output_file_open(RfPool *pool, const char *path);
void check_written(const OutputFile *file);
void output_file_finish(OutputFile *file);
