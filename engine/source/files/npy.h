// The header of a NumPy array: a magic string, a version, a length and a Python dictionary.
#pragma once

#include "engine/source/files/values.h"

enum { NPY_MAX_HEADER = 4096, NPY_WRITTEN_HEADER = 128 };

typedef struct {
  size_t header_size;
  Encoding encoding;
  int64_t count;
} NpyArray;

// Reads the first bytes of an array. Returns NULL, or why it cannot be a column.
const char *npy_parse(const char *bytes, size_t size, NpyArray *array);
void npy_format(char header[NPY_WRITTEN_HEADER], RfValueType type, int64_t count);
