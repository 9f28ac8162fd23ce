#include "engine/store/print.h"

#include <math.h>
#include <string.h>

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

// The number of bytes of the character at `at`; 0 if they are not UTF-8.
static int character_size(const unsigned char *at) {
  const int size = at[0] < 0x80 ? 1 : at[0] < 0xC2 ? 0 : at[0] < 0xE0 ? 2 : at[0] < 0xF0 ? 3 : 4;
  for (int i = 1; i < size; i++)
    if ((at[i] & 0xC0) != 0x80) return 0;
  return at[0] > 0xF4 ? 0 : size;
}

const char *printable(RfPool *pool, const char *string) {
  char *line = NEW(pool, char, 4 * strlen(string) + 1), *end = line;
  for (const unsigned char *at = (const unsigned char *)string; *at;) {
    const int size = character_size(at);
    const bool control = *at < 0x20 || *at == 0x7F || (*at == 0xC2 && at[1] < 0xA0);
    if (size && !control) {
      end = mempcpy(end, at, (size_t)size);
      at += size;
    } else {
      end += *at == '\n' ? sprintf(end, "\\n") : sprintf(end, "\\x%02x", *at);
      at++;
    }
  }
  return line;
}

// `<` is escaped too, so that the result may stand inside an HTML script element.
void print_json_text(FILE *to, const char *string) {
  putc('"', to);
  for (const unsigned char *at = (const unsigned char *)string; *at;) {
    const int size = character_size(at);
    if (*at == '"' || *at == '\\')
      fprintf(to, "\\%c", *at);
    else if (size == 0 || *at < 0x20 || *at == '<')
      fprintf(to, "\\u%04x", size ? *at : 0xFFFD);
    else
      fwrite(at, 1, (size_t)size, to);
    at += size ? size : 1;
  }
  putc('"', to);
}

// Spreadsheets run a cell that starts like a formula, even in quotes, unless an apostrophe leads.
static void print_csv_text(FILE *to, const char *string) {
  const bool like_formula = *string && strchr("=+-@\t\r", *string);
  const bool quoted = !*string || like_formula || strpbrk(string, "\",;\t\r\n");
  if (quoted) putc('"', to);
  if (like_formula) putc('\'', to);
  for (; *string; string++) {
    if (*string == '"') putc('"', to);
    putc(*string, to);
  }
  if (quoted) putc('"', to);
}

static bool is_number(sqlite3_stmt *row, int column) {
  const int type = sqlite3_column_type(row, column);
  return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

// Six digits for the eye, without an exponent for counts; every digit for programs.
static const char *real_cell(RfPool *pool, double value, PrintFormat format) {
  if (format == PRINT_TABLE)
    return rf_text(pool, fabs(value) >= 999999.5 && fabs(value) < 1e15 ? "%.0f" : "%.6g", value);
  return format == PRINT_JSON && isinf(value) ? NULL : rf_real_text(pool, value);
}

static const char *cell(RfPool *pool, sqlite3_stmt *row, int column, PrintFormat format) {
  const int type = sqlite3_column_type(row, column);
  if (type == SQLITE_FLOAT) return real_cell(pool, sqlite3_column_double(row, column), format);
  if (type == SQLITE_BLOB) return rf_text(pool, "(%d bytes)", sqlite3_column_bytes(row, column));
  return db_column(row, column);
}

static const char *heading(sqlite3_stmt *statement, int column) {
  const char *name = sqlite3_column_name(statement, column);
  if (!name) rf_fail(RF_FAILED, "out of host memory");
  return name;
}

static int64_t print_csv(RfPool *scratch, FILE *to, sqlite3_stmt *rows) {
  const int n_columns = sqlite3_column_count(rows);
  for (int column = 0; column < n_columns; column++) {
    print_csv_text(to, heading(rows, column));
    putc(column + 1 < n_columns ? ',' : '\n', to);
  }
  int64_t n_rows = 0;
  for (; db_step(rows); n_rows++, rf_pool_clear(scratch))
    for (int column = 0; column < n_columns; column++) {
      const bool number = is_number(rows, column);
      const char *value = cell(scratch, rows, column, PRINT_CSV);
      if (number)
        fputs(value, to);
      else if (value)
        print_csv_text(to, value);
      putc(column + 1 < n_columns ? ',' : '\n', to);
    }
  return n_rows;
}

static int64_t print_json(RfPool *scratch, FILE *to, sqlite3_stmt *rows) {
  int64_t n_rows = 0;
  putc('[', to);
  for (; db_step(rows); n_rows++, rf_pool_clear(scratch)) {
    fputs(n_rows ? ",\n{" : "{", to);
    for (int column = 0; column < sqlite3_column_count(rows); column++) {
      if (column) putc(',', to);
      print_json_text(to, heading(rows, column));
      putc(':', to);
      const bool number = is_number(rows, column);
      const char *value = cell(scratch, rows, column, PRINT_JSON);
      if (number || !value)
        fputs(value ? value : "null", to);
      else
        print_json_text(to, value);
    }
    putc('}', to);
  }
  fputs("]\n", to);
  return n_rows;
}

typedef struct {
  FILE *to;
  const char *indent;
  int n_columns;
  int *widths;
  bool *numeric; // aligned to the right
} Grid;

static int width_of(const char *string) {
  int width = 0;
  for (; *string; string++) width += (*string & 0xC0) != 0x80;
  return width;
}

// Adds a row's cells to `cells`, and widens the grid to hold them.
static void measure_row(RfPool *pool, Grid *grid, sqlite3_stmt *row, RfNames *cells) {
  for (int column = 0; column < grid->n_columns; column++) {
    grid->numeric[column] |= is_number(row, column);
    const char *value = cell(pool, row, column, PRINT_TABLE);
    value = value ? printable(pool, value) : "";
    rf_add_name(pool, cells, value);
    if (width_of(value) > grid->widths[column]) grid->widths[column] = width_of(value);
  }
}

static void print_cells(const Grid *grid, RfNames cells) {
  int blanks = 0; // written only before something, so that no line ends in them
  for (int i = 0; i < cells.count; i++) {
    const int column = i % grid->n_columns;
    const int padding = grid->widths[column] - width_of(cells.items[i]);
    blanks = column ? blanks + 2 : (int)strlen(grid->indent);
    if (grid->numeric[column]) blanks += padding;
    if (*cells.items[i]) {
      fprintf(grid->to, "%*s%s", blanks, "", cells.items[i]);
      blanks = 0;
    }
    if (!grid->numeric[column]) blanks += padding;
    if (column + 1 == grid->n_columns) putc('\n', grid->to);
  }
}

static int64_t print_table(RfPool *pool, FILE *to, const char *title, sqlite3_stmt *rows) {
  const int n_columns = sqlite3_column_count(rows);
  Grid grid = {to, title ? "  " : "", n_columns, NEW(pool, int, n_columns),
               NEW(pool, bool, n_columns)};
  RfPool *scratch = rf_pool_new(pool);
  RfNames cells = {0};
  for (int column = 0; column < n_columns; column++) {
    rf_add_name(scratch, &cells, printable(scratch, heading(rows, column)));
    grid.widths[column] = width_of(cells.items[column]);
  }
  int64_t n_rows = 0;
  while (db_step(rows)) {
    if (title && n_rows == 0) fprintf(to, "\n%s\n", title);
    measure_row(scratch, &grid, rows, &cells);
    if (++n_rows % ROWS_MEASURED) continue;
    print_cells(&grid, cells);
    rf_pool_clear(scratch);
    cells = (RfNames){0};
  }
  if (n_rows || !title) print_cells(&grid, cells);
  return n_rows;
}

int64_t print_section(RfPool *pool, FILE *to, const char *title, sqlite3_stmt *statement) {
  return print_table(pool, to, title, statement);
}

int64_t print_rows(RfPool *pool, FILE *to, sqlite3_stmt *statement, PrintFormat format) {
  if (format == PRINT_TABLE) return print_table(pool, to, NULL, statement);
  return (format == PRINT_CSV ? print_csv : print_json)(rf_pool_new(pool), to, statement);
}
