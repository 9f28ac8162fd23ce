// What changed between two runs, and where their outputs part.
#pragma once

#include "engine/store/result.h"

// Each is "DB" or "DB:RUN". The result's status is RF_OK only if the outputs are equal.
void diff_runs(RfPool *pool, RfResult *result, const char *a, const char *b);
