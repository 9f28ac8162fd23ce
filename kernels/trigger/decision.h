// Turns the values of a decision's expressions into its verdict on each event.
#pragma once

#include "recoflow/launch.h"

#define VERDICT_COLUMNS(COLUMN) COLUMN(uint8_t, accepted)
VIEW(Verdicts, VERDICT_COLUMNS);

enum { FAILS_ACCEPT, FAILS_PRESCALE, IS_ACCEPTED };

typedef struct {
  const double *values; // [expression * n_events + event]
  int32_t n_expressions, prescale, n_metrics;
  const int64_t *event_numbers; // only for a prescale above 1
  uint64_t seed;
  Verdicts verdicts;
  int32_t *offsets;
  int64_t *cutflow, *tallies;
} VerdictArgs;

KERNEL_SIGNATURE(give_verdicts, VerdictArgs); // for each event
