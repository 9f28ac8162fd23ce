// Each row's number within its event.
#pragma once

#include "recoflow/launch.h"

typedef struct {
  Rows rows;
  int32_t *numbers;
} RowNumberArgs;

BEGIN_C
void number_rows(const Launcher *on, int32_t count,
                 const RowNumberArgs *args); // an item is an event
END_C
