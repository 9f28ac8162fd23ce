// A field of text as a number of a column's type: integers exactly, reals correctly rounded.
#pragma once

#include "recoflow/table.h"

typedef struct {
  char mark;        // the decimal mark that it had: '.', ',' or 0
  bool like_groups; // as in 12,345, the mark could as well be separating thousands
} Spelling;

// False unless the whole field is a finite number that the type holds.
bool parse_number(const char *field, RfValueType type, void *value, Spelling *spelling);
