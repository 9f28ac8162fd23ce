// Converts and checks a column that lies on the GPU, as table_file_read() does on the host.
#pragma once

#include "recoflow/launch.h"

typedef struct {
  const void *from;
  void *to;
  RfValueType from_type, to_type;
  int64_t low, high; // these three as in values.h
  double exact_below;
  double scale;
  bool finite; // reals must be
  int32_t *first_bad;
} ConversionArgs;

KERNEL_SIGNATURE(convert_column, ConversionArgs); // for each row
