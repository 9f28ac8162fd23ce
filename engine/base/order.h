// Comparisons for qsort() and bsearch(), in rising order.
#pragma once

#include <stdint.h>

#define COMPARED(a, b) (((a) > (b)) - ((a) < (b)))

static inline int by_int64(const void *a, const void *b) {
  return COMPARED(*(const int64_t *)a, *(const int64_t *)b);
}

static inline int by_double(const void *a, const void *b) {
  return COMPARED(*(const double *)a, *(const double *)b);
}
