// For tests that use recoflow as its users do: run commands in a scratch folder, query the results.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "recoflow/text.h"

#undef fail_msg
#define fail_msg(...) fail_test(__FILE__, __LINE__, __VA_ARGS__)
_Noreturn void fail_test(const char *file, int line, const char *format, ...) PRINTF_LIKE(3);

// Each test starts in an empty folder of its own, with a fresh test_pool.
#define TEST(function) cmocka_unit_test_setup_teardown(function, enter_scratch, leave_scratch)
#define TEST_CASE(name) static void name(void **state __attribute__((unused)))
int enter_scratch(void **state);
int leave_scratch(void **state);
extern RfPool *test_pool;

// A setting that leaves the simulated calorimeter an eighth of its cells.
#define SMALL_CALORIMETER \
  "--set 'cells.simulation.cell_layers={PreSamplerB: null, EMB1: null, EMB2: {n_phi: 32}," \
  " EMB3: null, EME1: null, EME2: null, TileBar1: null, HEC0: null, HEC1: null}'"

typedef struct {
  int status;
  const char *out, *err;
} Outcome;

// Runs a line in sh, where $RECOFLOW is the program, $RECOFLOW_SOURCE the source tree and, after
// need_reference_data(), $DATA the reference data.
Outcome shell(const char *format, ...) PRINTF_LIKE(1);
// The same, for a line that must end with status 0.
Outcome succeed(const char *format, ...) PRINTF_LIKE(1);
// Runs the program with these arguments, expects status 0 and returns its standard output.
const char *recoflow(const char *format, ...) PRINTF_LIKE(1);
// Follows a page under docs/, which must succeed. tests/python/test_manual.py does the other pages.
Outcome run_page(const char *page);
// Expects status 2 and a message that holds each of the pieces, which '|' separates.
void assert_refused(const char *pieces, const char *format, ...) PRINTF_LIKE(2);
void assert_contains(const char *string, const char *piece);
void assert_contains_all(const char *string, const char *pieces); // which '|' separates
#define assert_near(value, expected, tolerance) \
  check_near(__FILE__, __LINE__, #value, value, expected, tolerance)
void check_near(const char *file, int line, const char *what, double value, double expected,
                double tolerance);

void write_file(const char *path, const char *content);  // creates its folder too
FILE *start_table(const char *path, const char *header); // the same, and open for its rows

// Exports so many simulated events to the folder `in`, and returns the arguments that run on them.
const char *save_simulation(const char *pipeline, int n_events);

// The first value of a query, through stock SQLite. NULL is NULL, 0 or NaN.
const char *sql_text(const char *database, const char *format, ...) PRINTF_LIKE(2);
int64_t sql_int(const char *database, const char *format, ...) PRINTF_LIKE(2);
double sql_real(const char *database, const char *format, ...) PRINTF_LIKE(2);
void sql_run(const char *database, const char *format, ...) PRINTF_LIKE(2);

// Runs `recoflow run ARGUMENTS` into a database of its own and returns the output hash.
const char *output_hash(const char *format, ...) PRINTF_LIKE(1);

// Installs this build in the test's folder, as `installed`, points PKG_CONFIG_PATH there and
// returns that prefix.
const char *install_build(void);
// What a host or a plug-in must be compiled and linked with to match this build: its sanitizers.
const char *build_flags(void);

// These skip the test if what it needs is missing. The first returns the data's folder.
const char *need_reference_data(void);
void need_gpu(void);
void need_full_speed(void); // for long runs of code that shorter tests take through the sanitizers

// Copies every column of a CSV, CSV.gz or npz file into a new SQL table; NaN becomes NULL.
void import_table(const char *database, const char *table, const char *path);
