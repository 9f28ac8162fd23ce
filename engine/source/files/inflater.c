// One zlib stream goes through all of the data, while spare threads inflate the spans ahead of it.
// It takes a span's bytes only if it finds a block just where that span guessed one, so nothing
// depends on the number of threads. libdeflate needs whole arrays in memory, and is not twice as
// fast.
#include "engine/source/files/inflater.h"

#include "engine/source/files/inflate_span.h"
#include "recoflow/portable.h"

enum {
  PIECE_SIZE = 1 << 16,
  MAX_SPANS = 8,     // more would wait for the thread that takes them
  LEAST_THREADS = 3, // a span takes over twice the work
};

struct Inflater {
  RfPool *pool;
  Deflated data;
  z_stream *stream;
  int status;
  int64_t piece_start, offset; // in the file: of the piece, and after it
  Bytef piece[PIECE_SIZE];

  PackedSpan spans[MAX_SPANS]; // a ring
  Chore *chores[MAX_SPANS];
  int64_t n_started, n_passed, next_offset;
  const PackedSpan *taken; // whose bytes come next, or NULL
  size_t n_given;          // of those
  Bytef window[WINDOW_SIZE];
  SpanKey key;
};

Inflater *inflater_open(RfPool *pool, Deflated data) {
  Inflater *inflater = NEW(pool, Inflater, 1);
  inflater->pool = pool;
  inflater->data = data;
  inflater->stream = new_stream(pool);
  inflater->piece_start = inflater->offset = data.start;
  return inflater;
}

static void start_spans(Inflater *inflater, int64_t offset) {
  const Deflated data = inflater->data;
  Crew *crew = cache_crew(data.cache);
  const int threads = crew_share(crew);
  // What is packed very tightly would not fit a span, and is quick to inflate anyway.
  if (threads < LEAST_THREADS || data.size / SPAN_ROOM > (data.end - data.start) / SPAN_PACKED)
    return;
  if (inflater->next_offset < offset) inflater->next_offset = offset + SPAN_PACKED;
  while (inflater->n_started - inflater->n_passed < min_i32(threads, MAX_SPANS) &&
         inflater->next_offset + SPAN_PACKED < data.end) {
    const int slot = (int)(inflater->n_started++ % MAX_SPANS);
    PackedSpan *span = &inflater->spans[slot];
    if (!inflater->chores[slot]) {
      span_init(inflater->pool, span, data);
      inflater->chores[slot] = chore_new(inflater->pool, crew, inflate_span, span);
    }
    span->offset = inflater->next_offset;
    inflater->next_offset += SPAN_PACKED;
    chore_start(inflater->chores[slot]);
  }
}

// Moves the stream past the span, whose bytes then come first.
static void take_span(Inflater *inflater, const PackedSpan *span) {
  z_stream *stream = inflater->stream;
  uInt known = 0;
  inflateGetDictionary(stream, inflater->window, &known);
  if (known < WINDOW_SIZE || span->size < WINDOW_SIZE || span->to / 8 >= span->data.end) return;
  span_key(inflater->window, &inflater->key);
  span_read(span, &inflater->key, span->size - WINDOW_SIZE, WINDOW_SIZE, inflater->window);
  Bytef byte = 0;
  cache_read(span->data.cache, span->data.file, span->to / 8, &byte, 1);
  restart_stream(stream, byte, (int)(span->to % 8));
  inflateSetDictionary(stream, inflater->window, WINDOW_SIZE);
  stream->avail_in = 0;
  inflater->piece_start = inflater->offset = span->to / 8 + 1;
  inflater->taken = span;
  inflater->n_given = 0;
}

// Between two blocks, at this bit of the file.
static void look_ahead(Inflater *inflater, int64_t bit) {
  inflater->taken = NULL;
  start_spans(inflater, bit / 8);
  for (; !inflater->taken && inflater->n_passed < inflater->n_started; inflater->n_passed++) {
    const PackedSpan *span = &inflater->spans[inflater->n_passed % MAX_SPANS];
    if (bit < 8 * span->offset) return;
    chore_finish(inflater->chores[inflater->n_passed % MAX_SPANS]);
    if (span->size && bit < span->from) return;
    if (span->size && bit == span->from) take_span(inflater, span);
  }
}

static void give_from_span(Inflater *inflater) {
  z_stream *stream = inflater->stream;
  const PackedSpan *span = inflater->taken;
  const uInt count = (uInt)min_i32((int)(span->size - inflater->n_given), (int)stream->avail_out);
  span_read(span, &inflater->key, inflater->n_given, count, stream->next_out);
  stream->next_out += count;
  stream->avail_out -= count;
  inflater->n_given += count;
  if (inflater->n_given == span->size) look_ahead(inflater, span->to);
}

static void give_from_stream(Inflater *inflater) {
  z_stream *stream = inflater->stream;
  if (stream->avail_in == 0) {
    const int64_t left = inflater->data.end - inflater->offset;
    stream->next_in = inflater->piece;
    stream->avail_in = left < PIECE_SIZE ? (uInt)left : PIECE_SIZE;
    cache_read(inflater->data.cache, inflater->data.file, inflater->offset, inflater->piece,
               stream->avail_in);
    inflater->piece_start = inflater->offset;
    inflater->offset += stream->avail_in;
  }
  inflater->status = inflate_block(stream);
  const int64_t bit = next_block(stream, inflater->offset);
  if (inflater->status == Z_OK && bit >= 0) look_ahead(inflater, bit);
}

size_t inflater_read(Inflater *inflater, void *bytes, size_t size) {
  z_stream *stream = inflater->stream;
  stream->next_out = bytes;
  stream->avail_out = (uInt)size;
  while (stream->avail_out > 0 && inflater->status == Z_OK)
    if (inflater->taken)
      give_from_span(inflater);
    else
      give_from_stream(inflater);
  return size - stream->avail_out;
}

int inflater_status(const Inflater *inflater) { return inflater->status; }

int64_t inflater_offset(const Inflater *inflater) {
  return inflater->offset - inflater->stream->avail_in;
}

void inflater_restart(Inflater *inflater, int64_t offset) {
  z_stream *stream = inflater->stream;
  inflateReset(stream);
  inflater->status = Z_OK;
  inflater->taken = NULL;
  // Many short streams may lie in one piece.
  if (offset < inflater->piece_start || offset > inflater->offset)
    inflater->piece_start = inflater->offset = offset;
  stream->next_in = inflater->piece + (offset - inflater->piece_start);
  stream->avail_in = (uInt)(inflater->offset - offset);
}
