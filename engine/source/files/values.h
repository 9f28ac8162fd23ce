// Numbers as files hold them, and their checked conversion to a column's type.
#pragma once

#include "recoflow/table.h"

typedef enum { KIND_SIGNED, KIND_UNSIGNED, KIND_REAL } NumberKind;

typedef struct {
  NumberKind kind;
  int size;     // in bytes: 1, 2, 4 or 8
  bool swapped; // its byte order is not this machine's
} Encoding;

enum { MAX_CONVERTED = 4096 };

Encoding encoding_of(RfValueType type);
bool is_native(Encoding encoding, RfValueType type);

// Converts up to MAX_CONVERTED values, and may change `raw`. Returns how many come before the first
// that an integer type cannot hold exactly. Reals are rounded, and may come out infinite.
int convert_values(Encoding from, void *raw, int count, RfValueType to, void *values);

// A real of this size or more may be an integer that was rounded when it was saved.
double exact_below(Encoding from);

// Whether a float64 may not hold each of its numbers.
static inline bool may_be_rounded(Encoding from) {
  return from.kind != KIND_REAL && from.size == 8;
}
#define ROUNDING_ADVICE \
  "a whole number that a float64 would round; give the column int64 or uint64 in the node's " \
  "`types`"

typedef struct {
  int64_t low, high;
} IntegerRange;

// Those that an integer type holds, among numbers of this kind that were cast to int64_t.
IntegerRange range_to_fit(NumberKind kind, Encoding to);

// How many values come before the first NaN or infinity.
int64_t count_finite(RfValueType type, const void *values, int64_t count);
void scale_values(RfValueType type, void *values, int64_t count, double scale);

// "a whole number from 0 to 255", for messages.
const char *type_description(RfValueType type);
