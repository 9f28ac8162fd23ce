// Text files, plain or gzipped, as lines and their fields.
#pragma once

#include "engine/source/files/file_cache.h"

typedef struct CsvReader CsvReader;

CsvReader *csv_open(RfPool *pool, FileCache *cache, const FileStamp *file);

// The next line without its ending (LF, CRLF or CR); NULL after the last.
const char *csv_next_line(CsvReader *reader);
// Starts again from the top, and makes this line the current one.
void csv_skip_to(CsvReader *reader, int64_t line);
int64_t csv_line_number(const CsvReader *reader);
bool csv_line_was_ended(const CsvReader *reader);

// The fields of the current line, without quotes and the spaces around them; valid until the next
// call. The separator ' ' stands for any run of spaces. A quoted field may take further lines.
RfNames csv_fields(CsvReader *reader, char separator);
// The same for the line from its character `start` on, but it neither reads on nor fails.
RfNames csv_peek_fields(CsvReader *reader, size_t start, char separator);

// ---- For reading ahead ----

enum { CSV_PIECE_SIZE = 1 << 17 };

typedef struct {
  char *text;  // with room for CSV_PIECE_SIZE characters and a NUL
  size_t size; // 0 at the end of the file
} CsvPiece;

// Between two lines.
typedef struct {
  const char *next;
  int64_t lines_read;
  bool after_cr;
} CsvPlace;

// From now on the reader gets its pieces from `next`, which has them from csv_read_piece().
void csv_take_pieces(CsvReader *reader, CsvPiece (*next)(void *context), void *context);
void csv_read_piece(const CsvReader *reader, CsvPiece *piece);

// A reader for single pieces of the same file. It fails at the end of each.
CsvReader *csv_open_for_pieces(RfPool *pool, const CsvReader *whole);
void csv_start_within(CsvReader *reader, CsvPiece piece); // after the piece's first line

CsvPlace csv_place(const CsvReader *reader);
void csv_move_to(CsvReader *reader, CsvPlace place); // within the current piece
