#include "engine/cli/tables.h"

#include <math.h>
#include <string.h>

#include "engine/cli/facts.h"
#include "engine/cli/grid.h"

// A table's widths come from its first rows, so that a long one needs little memory.
enum { ROWS_MEASURED = 1000 };

PrintFormat print_format(RfPool *pool, const char *name) {
  static const char *names[] = {
      [PRINT_TABLE] = "table", [PRINT_CSV] = "csv", [PRINT_JSON] = "json"};
  const RfNames formats = {COUNT_OF(names), names};
  const int format = name ? rf_find_name(formats, name) : PRINT_TABLE;
  if (format < 0)
    rf_fail(RF_USAGE, "--format: unknown format '%s'; %s", name, rf_suggest(pool, name, formats));
  return (PrintFormat)format;
}

// Spreadsheets run a cell that starts like a formula, even in quotes, unless an apostrophe leads.
static void print_csv_text(const char *string) {
  const bool like_formula = *string && strchr("=+-@\t\r", *string);
  const bool quoted = !*string || like_formula || strpbrk(string, "\",;\t\r\n");
  if (quoted) putchar('"');
  if (like_formula) putchar('\'');
  for (; *string; string++) {
    if (*string == '"') putchar('"');
    putchar(*string);
  }
  if (quoted) putchar('"');
}

static bool is_number(const RfCursor *row, int column) {
  const RfKind kind = rf_cursor_kind(row, column);
  return kind == RF_INTEGER || kind == RF_REAL;
}

// Six digits for the eye, without an exponent for counts; every digit for programs.
static const char *real_cell(RfPool *pool, double value, PrintFormat format) {
  if (format == PRINT_TABLE)
    return rf_text(pool, fabs(value) >= 999999.5 && fabs(value) < 1e15 ? "%.0f" : "%.6g", value);
  return format == PRINT_JSON && isinf(value) ? NULL : rf_real_text(pool, value);
}

static const char *cell(RfPool *pool, const RfCursor *row, int column, PrintFormat format) {
  const RfKind kind = rf_cursor_kind(row, column);
  if (kind == RF_REAL) return real_cell(pool, rf_cursor_real(row, column), format);
  if (kind == RF_INTEGER) return rf_text(pool, "%lld", (long long)rf_cursor_integer(row, column));
  int64_t size;
  const char *text = rf_cursor_text(row, column, &size);
  return kind == RF_BYTES ? rf_text(pool, "(%lld bytes)", (long long)size) : text;
}

static void print_csv(RfPool *scratch, RfCursor *rows) {
  const int n_columns = rf_cursor_width(rows);
  for (int column = 0; column < n_columns; column++) {
    print_csv_text(rf_cursor_name(rows, column));
    putchar(column + 1 < n_columns ? ',' : '\n');
  }
  for (; next_row(rows); rf_pool_clear(scratch))
    for (int column = 0; column < n_columns; column++) {
      const bool number = is_number(rows, column);
      const char *value = cell(scratch, rows, column, PRINT_CSV);
      if (number)
        fputs(value, stdout);
      else if (value)
        print_csv_text(value);
      putchar(column + 1 < n_columns ? ',' : '\n');
    }
}

static void print_json(RfPool *scratch, RfCursor *rows) {
  int64_t n_rows = 0;
  putchar('[');
  for (; next_row(rows); n_rows++, rf_pool_clear(scratch)) {
    fputs(n_rows ? ",\n{" : "{", stdout);
    for (int column = 0; column < rf_cursor_width(rows); column++) {
      if (column) putchar(',');
      rf_write_json_text(stdout, rf_cursor_name(rows, column));
      putchar(':');
      const bool number = is_number(rows, column);
      const char *value = cell(scratch, rows, column, PRINT_JSON);
      if (number || !value)
        fputs(value ? value : "null", stdout);
      else
        rf_write_json_text(stdout, value);
    }
    putchar('}');
  }
  fputs("]\n", stdout);
}

static void add_row(RfPool *pool, Grid *grid, RfCursor *row, RfNames *cells) {
  for (int column = 0; column < grid->n_columns; column++) {
    grid->numeric[column] |= is_number(row, column);
    const char *value = cell(pool, row, column, PRINT_TABLE);
    grid_add(pool, grid, cells, value ? rf_printable(pool, value) : "");
  }
}

static void print_table(RfPool *pool, RfCursor *rows, const char *title, const char *untitled) {
  const int n_columns = rf_cursor_width(rows);
  Grid grid = grid_new(pool, n_columns, title ? 2 : 0);
  RfPool *scratch = rf_pool_new(pool);
  RfNames cells = {0};
  for (int column = 0; column < n_columns; column++) {
    const char *name = rf_cursor_name(rows, column);
    grid_add(scratch, &grid, &cells,
             rf_same_text(name, untitled) ? "" : rf_printable(scratch, name));
  }
  int64_t n_rows = 0;
  while (next_row(rows)) {
    if (title && n_rows == 0) printf("\n%s\n", title);
    add_row(scratch, &grid, rows, &cells);
    if (++n_rows % ROWS_MEASURED) continue;
    grid_print(scratch, &grid, cells);
    rf_pool_clear(scratch);
    cells = (RfNames){0};
  }
  if (n_rows || !title) grid_print(scratch, &grid, cells);
}

void print_section(RfPool *pool, RfCursor *rows, const char *title) {
  if (rows) print_table(pool, rows, title, NULL);
}

void print_marked(RfPool *pool, RfCursor *rows, const char *untitled) {
  if (rows) print_table(pool, rows, NULL, untitled);
}

void print_rows(RfPool *pool, RfCursor *rows, PrintFormat format) {
  if (format == PRINT_TABLE)
    print_table(pool, rows, NULL, NULL);
  else
    (format == PRINT_CSV ? print_csv : print_json)(rf_pool_new(pool), rows);
}
