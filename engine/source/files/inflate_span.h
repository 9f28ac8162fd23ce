// Inflates a stretch from the middle of a deflate stream, before what precedes it is known.
//
// It guesses where a block begins. Blocks copy from the 32 KiB before them, the window, so it
// inflates them twice, with two made-up windows that differ in every byte. A byte that comes out
// the same both times is final, and any other pair tells its place in the real window. The
// method is that of Kerbiriou and Chikhi (pugz, 2019).
#pragma once

#include <zlib.h>

#include "engine/source/files/inflater.h"

enum { WINDOW_SIZE = 1 << 15, SPAN_PACKED = 1 << 18, SPAN_ROOM = 8 * SPAN_PACKED };

typedef struct {
  Deflated data;
  int64_t offset;   // it has the blocks that begin within SPAN_PACKED bytes from here
  int64_t from, to; // bits in the file, around the blocks that could be inflated
  size_t size;      // of those blocks; 0 if there are none
  Bytef *packed, *versions[2];
} PackedSpan;

void span_init(RfPool *pool, PackedSpan *span, Deflated data);
void inflate_span(RfPool *scratch, void *context); // the body of a chore for a PackedSpan

typedef struct {
  Bytef of_pair[1 << 16];
} SpanKey;

void span_key(const Bytef window[WINDOW_SIZE], SpanKey *key);
void span_read(const PackedSpan *span, const SpanKey *key, size_t first, size_t count,
               Bytef *bytes);

// ---- zlib, by blocks ----

z_stream *new_stream(RfPool *pool);
// Starts afresh at a block that begins at this bit of a byte. The input must go on after that byte.
void restart_stream(z_stream *stream, Bytef byte, int bit);
// Inflates up to the end of a block at most, and returns zlib's status.
int inflate_block(z_stream *stream);
// If another block comes next, its place in bits, given that of the input's end in bytes; or -1.
int64_t next_block(const z_stream *stream, int64_t input_end);
