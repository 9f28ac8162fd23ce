// Copies a column whose type matters only by its size.
#pragma once

#include "recoflow/team.h"

// NOLINTBEGIN(bugprone-macro-parentheses)
#define COPY_ROWS_OF(Type) \
  if (size == sizeof(Type)) \
    FOR_GROUP (i, 0, count) ((Type *)to)[i] = ((const Type *)from)[rows ? rows[i] : i]
// NOLINTEND(bugprone-macro-parentheses)

// For a block: to[i] = from[rows[i]], or from[i] if `rows` is NULL. `size` is 1, 2, 4 or 8.
STEP void copy_rows(void *to, const void *from, const int32_t *rows, int32_t size, int32_t count) {
  COPY_ROWS_OF(uint8_t);
  COPY_ROWS_OF(uint16_t);
  COPY_ROWS_OF(uint32_t);
  COPY_ROWS_OF(uint64_t);
}
