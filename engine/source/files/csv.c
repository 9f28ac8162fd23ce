#include "engine/source/files/csv.h"

#include <string.h>

#include "engine/source/files/text_stream.h"

enum { MAX_LINE = 1 << 20, MAX_FIELDS = 1 << 14 };

struct CsvReader {
  const FileStamp *file;
  TextStream *stream;
  CsvPiece (*next_piece)(void *context);
  void *context;
  int64_t n_pieces;       // read so far
  const char *next, *end; // what is left of the current piece
  bool after_cr, ended;
  int64_t lines_read, line_number; // they differ once a quoted field took further lines
  size_t length;
  CsvPiece own;
  char *line, *field_text;
  const char **fields;
};

static _Noreturn void fail_at(const CsvReader *reader, const char *cause) {
  rf_fail(RF_USAGE, "%s:%lld: %s", reader->file->path, (long long)reader->line_number, cause);
}

void csv_read_piece(const CsvReader *reader, CsvPiece *piece) {
  piece->size = text_read(reader->stream, piece->text, CSV_PIECE_SIZE);
  piece->text[piece->size] = 0;
}

static CsvPiece read_own_piece(void *context) {
  CsvReader *reader = context;
  csv_read_piece(reader, &reader->own);
  return reader->own;
}

static bool read_piece(CsvReader *reader) {
  const CsvPiece piece = reader->next_piece(reader->context);
  reader->next = piece.text;
  reader->end = piece.text + piece.size;
  reader->n_pieces++;
  return piece.size > 0;
}

static void start_at_top(CsvReader *reader) {
  if (reader->n_pieces != 1) {
    text_rewind(reader->stream);
    reader->n_pieces = 0;
    read_piece(reader);
  }
  reader->next = reader->own.text;
  reader->lines_read = reader->line_number = 0;
  reader->after_cr = false;
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  if (strncmp(reader->next, byte_order_mark, strlen(byte_order_mark)) == 0)
    reader->next += strlen(byte_order_mark);
}

static CsvReader *new_reader(RfPool *pool, const FileStamp *file, int longest_line,
                             CsvPiece (*next_piece)(void *reader)) {
  CsvReader *reader = NEW(pool, CsvReader, 1);
  *reader = (CsvReader){.file = file,
                        .next_piece = next_piece,
                        .context = reader,
                        .line = NEW(pool, char, longest_line + 2),
                        .field_text = NEW(pool, char, longest_line + 2),
                        .fields = NEW(pool, const char *, MAX_FIELDS)};
  return reader;
}

CsvReader *csv_open(RfPool *pool, FileCache *cache, const FileStamp *file) {
  CsvReader *reader = new_reader(pool, file, MAX_LINE, read_own_piece);
  reader->own.text = NEW(pool, char, CSV_PIECE_SIZE + 1);
  reader->stream = text_open(pool, cache, file);
  start_at_top(reader);
  return reader;
}

// Adds the file's next line to the current one; false if there is none.
static bool append_line(CsvReader *reader) {
  bool any = false;
  while (reader->next < reader->end || read_piece(reader)) {
    if (reader->after_cr && *reader->next == '\n') reader->next++;
    reader->after_cr = false;
    const size_t length = strcspn(reader->next, "\r\n");
    if (reader->length + length > MAX_LINE)
      fail_at(reader, "the line is longer than the limit of 1 MiB, or a quote is never closed");
    memcpy(reader->line + reader->length, reader->next, length);
    reader->length += length;
    reader->line[reader->length] = 0;
    reader->next += length;
    any |= length > 0;
    if (reader->next == reader->end) continue;
    if (!*reader->next)
      fail_at(reader, "zero bytes: the file is damaged, binary or UTF-16; save it as CSV in UTF-8");
    reader->after_cr = *reader->next++ == '\r';
    reader->lines_read++;
    reader->ended = true;
    return true;
  }
  if (any) reader->ended = false;
  return any;
}

const char *csv_next_line(CsvReader *reader) {
  reader->length = 0;
  reader->line_number = reader->lines_read + 1;
  return append_line(reader) ? reader->line : NULL;
}

void csv_skip_to(CsvReader *reader, int64_t line) {
  start_at_top(reader);
  while (reader->line_number < line) csv_next_line(reader);
}

int64_t csv_line_number(const CsvReader *reader) { return reader->line_number; }
bool csv_line_was_ended(const CsvReader *reader) { return reader->ended; }

void csv_take_pieces(CsvReader *reader, CsvPiece (*next)(void *context), void *context) {
  reader->next_piece = next;
  reader->context = context;
}

static CsvPiece refuse_next_piece(void *reader) { fail_at(reader, "the piece ends here"); }

CsvReader *csv_open_for_pieces(RfPool *pool, const CsvReader *whole) {
  return new_reader(pool, whole->file, CSV_PIECE_SIZE, refuse_next_piece);
}

void csv_start_within(CsvReader *reader, CsvPiece piece) {
  // An LF at the start may be the second half of a line end.
  csv_move_to(reader, (CsvPlace){.next = piece.text, .after_cr = true});
  reader->end = piece.text + piece.size;
  csv_next_line(reader);
}

CsvPlace csv_place(const CsvReader *reader) {
  return (CsvPlace){reader->next, reader->lines_read, reader->after_cr};
}

void csv_move_to(CsvReader *reader, CsvPlace place) {
  reader->next = place.next;
  reader->lines_read = place.lines_read;
  reader->after_cr = place.after_cr;
}

typedef struct {
  CsvReader *reader;
  bool peeking;
  char separator;
  const char *from;
  char *to;
} Splitter;

static bool is_padding(char c, char separator) {
  return c == ' ' || (c == '\t' && separator != '\t');
}

static void skip_padding(Splitter *split) {
  while (is_padding(*split->from, split->separator)) split->from++;
}

static void copy_quoted(Splitter *split) {
  CsvReader *reader = split->reader;
  split->from++;
  for (skip_padding(split);; split->from++) {
    if (!*split->from) {
      if (split->peeking) return;
      reader->line[reader->length++] = '\n';
      if (!append_line(reader)) fail_at(reader, "a quote is never closed");
    }
    if (*split->from == '"' && *++split->from != '"') return;
    *split->to++ = *split->from;
  }
}

// Returns whether another field follows.
static bool copy_field(Splitter *split) {
  const char separator = split->separator;
  skip_padding(split);
  const char *start = split->to;
  if (*split->from == '"') copy_quoted(split);
  const char *from = split->from;
  char *to = split->to;
  while (*from && *from != separator) *to++ = *from++;
  while (to > start && is_padding(to[-1], separator)) to--;
  *to = 0;
  split->to = to + 1;
  split->from = from;
  if (separator == ' ') skip_padding(split);
  if (!*split->from) return false;
  if (separator != ' ') split->from++;
  return true;
}

static RfNames split_line(Splitter split) {
  RfNames fields = {.items = split.reader->fields};
  split.to = split.reader->field_text;
  bool more = true;
  while (more && fields.count < MAX_FIELDS) {
    fields.items[fields.count++] = split.to;
    more = copy_field(&split);
  }
  if (more && !split.peeking) fail_at(split.reader, "more fields than the limit of 16,384");
  return fields;
}

RfNames csv_fields(CsvReader *reader, char separator) {
  return split_line((Splitter){.reader = reader, .separator = separator, .from = reader->line});
}

RfNames csv_peek_fields(CsvReader *reader, size_t start, char separator) {
  return split_line((Splitter){
      .reader = reader, .peeking = true, .separator = separator, .from = reader->line + start});
}
