#include "engine/source/files/csv_ahead.h"

typedef struct Piece {
  struct Piece *next; // in the file, or among the spare ones
  CsvPiece content;
  RfFailure unread; // with a status if reading failed, which counts once the reader gets here
  Chore *chore;
  Decoder *decoder;
  CsvPlace from, to; // around the decoded rows
} Piece;

struct ReadAhead {
  RfPool *pool;
  Crew *crew;
  Decoder *decoder;
  Piece *current, *last, *spare;
  int n_ahead; // after the current one
  bool at_end;
};

static void decode_until_stopped(void *context) {
  Piece *piece = context;
  Decoder *decoder = piece->decoder;
  csv_start_within(decoder->reader, piece->content);
  piece->from = piece->to = csv_place(decoder->reader);
  while (decoder->n_rows < CSV_BLOCK_ROWS) {
    if (!is_skipped(csv_next_line(decoder->reader))) decode_row(decoder);
    piece->to = csv_place(decoder->reader);
  }
}

static void decode_piece(RfPool *scratch, void *context) {
  Piece *piece = context;
  Decoder *decoder = piece->decoder;
  decoder->pool = scratch;
  decoder->n_rows = 0;
  decoder->mark = 0;
  decoder->mark_is_certain = false;
  for (int i = 0; i < decoder->n_targets; i++) decoder->targets[i].is_unsigned = false;
  rf_attempt(decode_until_stopped, piece, &(RfFailure){0});
}

static Piece *spare_piece(ReadAhead *ahead) {
  Piece *piece = ahead->spare;
  if (piece) {
    ahead->spare = piece->next;
  } else {
    piece = NEW(ahead->pool, Piece, 1);
    piece->content.text = NEW(ahead->pool, char, CSV_PIECE_SIZE + 1);
  }
  piece->next = NULL;
  piece->from = (CsvPlace){0};
  return piece;
}

static void read_last_piece(void *context) {
  const ReadAhead *ahead = context;
  csv_read_piece(ahead->decoder->reader, &ahead->last->content);
}

static void add_piece(ReadAhead *ahead, bool decoded) {
  Piece *piece = spare_piece(ahead);
  ahead->last->next = piece;
  ahead->last = piece;
  ahead->n_ahead++;
  ahead->at_end = !rf_attempt(read_last_piece, ahead, &piece->unread) || !piece->content.size;
  if (ahead->at_end || !decoded) return;
  if (!piece->chore) {
    piece->decoder = decoder_new(ahead->pool, ahead->decoder,
                                 csv_open_for_pieces(ahead->pool, ahead->decoder->reader));
    piece->chore = chore_new(ahead->pool, ahead->crew, decode_piece, piece);
  }
  chore_start(piece->chore);
}

static CsvPiece next_piece(void *context) {
  ReadAhead *ahead = context;
  const int threads = crew_share(ahead->crew);
  if (ahead->n_ahead == 0) add_piece(ahead, false);
  while (threads > 1 && ahead->n_ahead < 2 * threads && !ahead->at_end) add_piece(ahead, true);
  Piece *done = ahead->current, *piece = ahead->current = done->next;
  ahead->n_ahead--;
  done->next = ahead->spare;
  ahead->spare = done;
  if (piece->unread.status) rf_fail_again(&piece->unread);
  if (piece->chore) chore_finish(piece->chore);
  return piece->content;
}

ReadAhead *read_ahead(RfPool *pool, Crew *crew, Decoder *decoder) {
  ReadAhead *ahead = NEW(pool, ReadAhead, 1);
  *ahead = (ReadAhead){.pool = pool, .crew = crew, .decoder = decoder};
  ahead->current = ahead->last = spare_piece(ahead); // stands for the reader's own
  csv_take_pieces(decoder->reader, next_piece, ahead);
  return ahead;
}

const Decoder *take_rows_ahead(ReadAhead *ahead) {
  Piece *piece = ahead->current;
  Decoder *own = ahead->decoder, *other = piece->decoder;
  if (!piece->from.next) return NULL;
  const CsvPlace here = csv_place(own->reader);
  // The file's first decimal mark may be named in a message, and another mark certainly is.
  if (here.next != piece->from.next || (other->mark && other->mark != own->mark)) return NULL;
  own->mark_is_certain |= other->mark_is_certain;
  for (int i = 0; i < own->n_targets; i++)
    own->targets[i].is_unsigned |= other->targets[i].is_unsigned;
  const int64_t lines_before = here.lines_read - piece->from.lines_read;
  for (int64_t row = 0; row < other->n_rows; row++) other->lines[row] += lines_before;
  piece->to.lines_read += lines_before;
  csv_move_to(own->reader, piece->to);
  piece->from.next = NULL;
  return other;
}
