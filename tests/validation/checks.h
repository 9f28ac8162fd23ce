// What the tests of validation and of the detectors share.
#pragma once

#include "tests/support/support.h"

#define assert_between(value, low, high) check_between(value, low, high, #value, __FILE__, __LINE__)
void check_between(double value, double low, double high, const char *what, const char *file,
                   int line);

// The tests' database is t.db. These read its last run.
#define LAST_RUN "run = (SELECT max(run) FROM runs)"
double metric(const char *name);
int64_t numerator(const char *name);
int64_t denominator(const char *name);
int64_t rows_of(const char *node); // summed over events

// Runs `recoflow run ARGUMENTS` into t.db, without the cutflow.
void run_quickly(const char *format, ...) PRINTF_LIKE(1);
