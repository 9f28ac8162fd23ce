#include "tests/validation/checks.h"

void check_between(double value, double low, double high, const char *what, const char *file,
                   int line) {
  if (!(value >= low && value <= high))
    fail_test(file, line, "%s is %g, and not from %g to %g", what, value, low, high);
}

double metric(const char *name) {
  return sql_real("t.db", "SELECT value FROM metrics WHERE " LAST_RUN " AND name = '%s'", name);
}

int64_t numerator(const char *name) {
  return sql_int("t.db", "SELECT numerator FROM metrics WHERE " LAST_RUN " AND name = '%s'", name);
}

int64_t denominator(const char *name) {
  return sql_int("t.db", "SELECT denominator FROM metrics WHERE " LAST_RUN " AND name = '%s'",
                 name);
}

int64_t rows_of(const char *node) {
  return sql_int(
      "t.db", "SELECT sum(value) FROM counts WHERE " LAST_RUN " AND node = '%s' AND name = 'rows'",
      node);
}

void run_quickly(const char *format, ...) {
  va_list list;
  va_start(list, format);
  const char *arguments = rf_text_of_list(test_pool, format, list);
  va_end(list);
  recoflow("run %s -o t.db --no-cutflow", arguments);
}
