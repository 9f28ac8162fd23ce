// Each row's number within its event.
#pragma once

#include "recoflow/launch.h"

typedef struct {
  Rows rows;
  int32_t *numbers;
} RowNumberArgs;

KERNEL_SIGNATURE(number_rows, RowNumberArgs); // an item is an event
