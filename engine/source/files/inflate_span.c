#include "engine/source/files/inflate_span.h"

#include <string.h>

// zlib's blocks are shorter than LONGEST_BLOCK. Longer ones only leave more to a single thread.
enum { LONGEST_BLOCK = 1 << 16, HEADER_BYTES = 16 };

static void end_stream(void *stream) { inflateEnd(stream); }

z_stream *new_stream(RfPool *pool) {
  z_stream *stream = NEW(pool, z_stream, 1);
  if (inflateInit2(stream, -MAX_WBITS) != Z_OK) rf_fail(RF_FAILED, "out of host memory");
  rf_pool_defer(pool, end_stream, stream);
  return stream;
}

void restart_stream(z_stream *stream, Bytef byte, int bit) {
  inflateReset(stream);
  inflatePrime(stream, 8 - bit, byte >> bit);
}

enum { UNUSED_BITS = 63, IN_LAST_BLOCK = 64, AFTER_BLOCK = 128 }; // in z_stream.data_type

int inflate_block(z_stream *stream) {
  const int status = inflate(stream, Z_BLOCK);
  if (status == Z_MEM_ERROR) rf_fail(RF_FAILED, "out of host memory");
  // A block may end without a byte read or written, which zlib takes for a lack of progress.
  return status == Z_BUF_ERROR && stream->data_type & AFTER_BLOCK ? Z_OK : status;
}

int64_t next_block(const z_stream *stream, int64_t input_end) {
  if ((stream->data_type & (AFTER_BLOCK | IN_LAST_BLOCK)) != AFTER_BLOCK) return -1;
  return 8 * (input_end - stream->avail_in) - (stream->data_type & UNUSED_BITS);
}

void span_init(RfPool *pool, PackedSpan *span, Deflated data) {
  *span = (PackedSpan){.data = data,
                       .packed = NEW(pool, Bytef, SPAN_PACKED + LONGEST_BLOCK),
                       .versions = {NEW(pool, Bytef, SPAN_ROOM), NEW(pool, Bytef, SPAN_ROOM)}};
}

static uint64_t bits_at(const Bytef *bytes, int bit) { // at least 57 of them
  uint64_t bits = 0;
  memcpy(&bits, bytes + bit / 8, sizeof bits);
  return bits >> bit % 8;
}

// The header of a block with codes of its own that is not the last (RFC 1951, 3.2.7): its counts
// are in range, and the code for its code lengths is complete. zlib checks the rest.
static bool looks_like_block(const Bytef *bytes, int bit) {
  const uint64_t header = bits_at(bytes, bit);
  if ((header & 7) != 4 || (header >> 3 & 31) > 29 || (header >> 8 & 31) > 29) return false;
  uint64_t lengths = bits_at(bytes, bit + 17);
  int sum = 0; // of 2^-length, in 128ths
  for (int left = 4 + (int)(header >> 13 & 15); left > 0; left--, lengths >>= 3)
    sum += 128 >> (lengths & 7) & 127;
  return sum == 128;
}

static Bytef made_up_byte(int version, int place) {
  return (Bytef)(place + version * (1 + place / 256));
}

typedef struct {
  PackedSpan *span;
  z_stream *stream;
  int n_packed;
  Bytef windows[2][WINDOW_SIZE];
} Guess;

static void start_version(const Guess *guess, int version, int bit, size_t room) {
  z_stream *stream = guess->stream;
  Bytef *first = guess->span->packed + bit / 8;
  restart_stream(stream, *first, bit % 8);
  if (inflateSetDictionary(stream, guess->windows[version], WINDOW_SIZE) != Z_OK)
    rf_fail(RF_FAILED, "out of host memory");
  stream->next_in = first + 1;
  stream->avail_in = (uInt)(guess->n_packed - bit / 8 - 1);
  stream->next_out = guess->span->versions[version];
  stream->avail_out = (uInt)room;
}

static void inflate_from(const Guess *guess, int bit) {
  PackedSpan *span = guess->span;
  span->from = span->to = 8 * span->offset + bit;
  start_version(guess, 0, bit, SPAN_ROOM);
  while (span->to < 8 * (span->offset + SPAN_PACKED) && inflate_block(guess->stream) == Z_OK) {
    const int64_t next = next_block(guess->stream, span->offset + guess->n_packed);
    if (next < 0) break;
    span->to = next;
    span->size = SPAN_ROOM - guess->stream->avail_out;
  }
  if (span->size == 0) return;
  start_version(guess, 1, bit, span->size);
  inflate(guess->stream, Z_NO_FLUSH);
}

void inflate_span(RfPool *scratch, void *context) {
  PackedSpan *span = context;
  Guess *guess = NEW(scratch, Guess, 1);
  guess->span = span;
  guess->stream = new_stream(scratch);
  const int64_t left = span->data.end - span->offset;
  guess->n_packed = left < SPAN_PACKED + LONGEST_BLOCK ? (int)left : SPAN_PACKED + LONGEST_BLOCK;
  cache_read(span->data.cache, span->data.file, span->offset, span->packed,
             (size_t)guess->n_packed);
  for (int version = 0; version < 2; version++)
    for (int place = 0; place < WINDOW_SIZE; place++)
      guess->windows[version][place] = made_up_byte(version, place);
  span->size = 0;
  for (int bit = 0; bit < 8 * LONGEST_BLOCK && bit / 8 + HEADER_BYTES < left && !span->size; bit++)
    if (looks_like_block(span->packed, bit)) inflate_from(guess, bit);
}

void span_key(const Bytef window[WINDOW_SIZE], SpanKey *key) {
  for (int byte = 0; byte < 256; byte++) key->of_pair[byte << 8 | byte] = (Bytef)byte;
  for (int place = 0; place < WINDOW_SIZE; place++)
    key->of_pair[made_up_byte(1, place) << 8 | made_up_byte(0, place)] = window[place];
}

void span_read(const PackedSpan *span, const SpanKey *key, size_t first, size_t count,
               Bytef *bytes) {
  const Bytef *low = span->versions[0] + first, *high = span->versions[1] + first;
  for (size_t i = 0; i < count; i++) bytes[i] = key->of_pair[high[i] << 8 | low[i]];
}
