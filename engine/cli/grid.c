#include "engine/cli/grid.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { GAP = 2, NARROWEST_WRAPPED = 16 };

int terminal_width(FILE *stream) {
  struct winsize size;
  if (ioctl(stream == stderr ? STDERR_FILENO : STDOUT_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  if (size.ws_col) return size.ws_col;
  const char *columns = getenv("COLUMNS"); // a serial line does not know its size
  return columns ? (int)strtol(columns, NULL, 10) : 0;
}

static bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

static int width_of(const char *text, size_t bytes) {
  int width = 0;
  for (size_t i = 0; i < bytes; i++) width += starts_character(text[i]);
  return width;
}

Grid grid_new(RfPool *pool, int n_columns, int indent) {
  return (Grid){indent, n_columns, NEW(pool, int, n_columns), NEW(pool, bool, n_columns)};
}

void grid_add(RfPool *pool, Grid *grid, RfNames *cells, const char *cell) {
  int *widest = &grid->widths[cells->count % grid->n_columns];
  const int width = width_of(cell, strlen(cell));
  if (width > *widest) *widest = width;
  rf_add_name(pool, cells, cell);
}

// The bytes of the first line of a text that is wrapped at a width, after a word if possible.
static size_t first_line(const char *text, int width) {
  size_t bytes = 0, after_word = 0;
  for (; text[bytes]; bytes++) {
    if (text[bytes] == ' ' && bytes) after_word = bytes;
    if (starts_character(text[bytes]) && width-- == 0) return after_word ? after_word : bytes;
  }
  return bytes;
}

// Prints a line of each of the cells, and leaves their rest. False if there is none.
static bool print_line(const Grid *grid, const char **cells) {
  bool more = false;
  int blanks = grid->indent; // written only before something, so that no line ends in them
  for (int column = 0; column < grid->n_columns; column++) {
    const size_t bytes = first_line(cells[column], grid->widths[column]);
    const int padding = grid->widths[column] - width_of(cells[column], bytes);
    if (grid->numeric[column]) blanks += padding;
    if (bytes) {
      printf("%*s%.*s", blanks, "", (int)bytes, cells[column]);
      blanks = 0;
    }
    blanks += GAP + (grid->numeric[column] ? 0 : padding);
    cells[column] += bytes + (cells[column][bytes] == ' ');
    more |= *cells[column] != 0;
  }
  putchar('\n');
  return more;
}

// How many columns from the first fit the room, if text is wrapped at `most` characters.
static int columns_within(const Grid *grid, int first, int room, int most) {
  int column = first;
  for (room += GAP; column < grid->n_columns; column++) {
    room -=
        GAP + (grid->numeric[column] || grid->widths[column] < most ? grid->widths[column] : most);
    if (room < 0) break;
  }
  return column - first;
}

// As many columns from the first as can share a line, with their text as wide as that allows.
static Grid block_from(RfPool *pool, const Grid *grid, int first, int room) {
  const int n_columns = columns_within(grid, first, room, NARROWEST_WRAPPED);
  int most = room;
  while (columns_within(grid, first, room, most) < n_columns) most--;
  Grid block = grid_new(pool, n_columns ? n_columns : 1, grid->indent);
  for (int i = 0; i < block.n_columns; i++) {
    block.numeric[i] = grid->numeric[first + i];
    block.widths[i] = grid->widths[first + i];
    if (!block.numeric[i] && block.widths[i] > most) block.widths[i] = most;
  }
  return block;
}

void grid_print(RfPool *pool, const Grid *grid, RfNames cells) {
  const int room = terminal_width(stdout) - grid->indent;
  for (int first = 0; cells.count && first < grid->n_columns;) {
    const Grid block = room > 0 ? block_from(pool, grid, first, room) : *grid;
    if (first) putchar('\n');
    for (int at = first; at < cells.count; at += grid->n_columns)
      while (print_line(&block, cells.items + at)) continue;
    first += block.n_columns;
  }
}
