#include "kernels/pixels/unpacking.h"

#include "recoflow/team.h"

STEP int64_t *counter(const UnpackingArgs *args, int32_t event, int which) {
  return &args->counters[(int64_t)event * N_UNPACKING_COUNTS + which];
}

// Of two buffers of one FED the later counts.
STEP void choose_buffer(const UnpackingArgs *args, int32_t buffer) {
  const int32_t event = event_of(args->buffers.rows, buffer);
  const uint32_t number = args->buffers.fed[buffer] - FIRST_FED;
  const int32_t place = number < MAX_FEDS ? args->fed_places[number] : -1;
  if (place < 0 || atomic_max_i32(&args->chosen[event * args->n_feds + place], buffer) >= 0)
    atomic_add_i64(counter(args, event, COUNT_IGNORED), 1);
}

ITEM_KERNEL(choose_buffers, UnpackingArgs, choose_buffer)

STEP void put_error(const UnpackingArgs *args, int32_t row, int32_t fed, uint32_t word,
                    DecodedWord decoded) {
  args->errors.fed[row] = fed;
  args->errors.type[row] = decoded.kind;
  args->errors.word[row] = word;
  args->errors.module[row] = decoded.module;
}

// What the headers and trailers of a buffer say.
typedef struct {
  int32_t fed;
  int32_t begin, end; // the payload's rows in the words
  int32_t n_errors;
  int32_t first_error, room; // where errors are written, and how many at most
} Frame;

STEP void add_error(const UnpackingArgs *args, Frame *frame, WordKind type) {
  const DecodedWord error = {-1, 0, 0, 0, (uint8_t)type};
  if (frame->n_errors < frame->room)
    put_error(args, frame->first_error + frame->n_errors, frame->fed, 0, error);
  frame->n_errors++;
}

// These two are false if the buffer runs out. Bit 3 says that there is one more.
STEP bool pass_headers(const UnpackingArgs *args, Frame *frame) {
  while (frame->begin < frame->end) {
    const uint32_t *header = &args->words.word[frame->begin];
    frame->begin += 2;
    const bool marked = bits_of(header[1], 28, 31) == HEADER_MARKER;
    if (!marked || bits_of(header[0], 8, 19) != frame->fed) add_error(args, frame, ERROR_HEADER);
    if (!marked || !bits_of(header[0], 3, 3)) return true;
  }
  return false;
}

STEP bool pass_trailers(const UnpackingArgs *args, Frame *frame, int32_t length) {
  while (frame->begin < frame->end) {
    const uint32_t *trailer = &args->words.word[frame->end -= 2];
    const bool marked = bits_of(trailer[1], 28, 31) == TRAILER_MARKER;
    if (!marked || bits_of(trailer[1], 0, 23) != length)
      add_error(args, frame, marked ? ERROR_LENGTH : ERROR_TRAILER);
    if (!marked || !bits_of(trailer[0], 3, 3)) return true;
  }
  return false;
}

// A buffer that is dropped has one error. Others keep their payload, whatever their errors.
STEP Frame frame_of(const UnpackingArgs *args, int32_t slot, int32_t first_error, int32_t room) {
  Frame frame = {0, 0, 0, 0, first_error, room};
  const int32_t buffer = args->chosen[slot];
  const int32_t length = buffer < 0 ? 0 : (int32_t)(args->buffers.length[buffer] / 8);
  if (length == 0) return frame;
  frame.fed = (int32_t)args->buffers.fed[buffer];
  frame.begin = args->buffers.first_word[buffer];
  frame.end = frame.begin + 2 * length;
  const bool bad_checksum = bits_of(args->words.word[frame.end - 2], 2, 2);
  if (!bad_checksum && pass_headers(args, &frame) && pass_trailers(args, &frame, length))
    return frame;
  frame.end = frame.begin;
  frame.n_errors = 0;
  add_error(args, &frame, bad_checksum ? ERROR_CHECKSUM : ERROR_TRAILER);
  return frame;
}

STEP bool is_error(DecodedWord decoded) { return decoded.kind >= ERROR_INVALID_CHIP; }

STEP void decode_buffer(const UnpackingArgs *args, int32_t slot) {
  const Frame frame = frame_of(args, slot, 0, 0);
  int64_t n_masked = 0, n_errors = 0;
  FOR_GROUP (row, frame.begin, frame.end) {
    const DecodedWord decoded = decode_word(args->cabling, frame.fed, args->words.word[row]);
    args->decoded[row] = decoded;
    args->places[row] = decoded.kind == WORD_PIXEL;
    n_masked += decoded.kind == WORD_MASKED;
    n_errors += is_error(decoded);
  }
  const int32_t n_pixels = group_scan(args->places + frame.begin, frame.end - frame.begin, 0);
  n_masked = group_sum_i64(n_masked);
  n_errors = group_sum_i64(n_errors) + frame.n_errors;
  if (!group_leader()) return;
  args->pixel_starts[slot] = n_pixels;
  args->error_starts[slot] = (int32_t)n_errors;
  const int32_t event = slot / args->n_feds;
  atomic_add_i64(counter(args, event, COUNT_WORDS), frame.end - frame.begin);
  if (n_masked) atomic_add_i64(counter(args, event, COUNT_UNCONNECTED), n_masked);
  if (n_errors) atomic_add_i64(counter(args, event, COUNT_ERRORS), n_errors);
}

enum { BUFFER_THREADS = 256 };
GROUP_KERNEL(decode_buffers, UnpackingArgs, decode_buffer, BUFFER_THREADS)

// The buffer's own errors come first. A row has the same thread in each loop.
STEP void list_errors(const UnpackingArgs *args, int32_t slot, Frame frame) {
  const int32_t first = args->error_starts[slot];
  if (group_leader()) frame_of(args, slot, first, frame.n_errors);
  FOR_GROUP (row, frame.begin, frame.end) args->places[row] = is_error(args->decoded[row]);
  group_scan(args->places + frame.begin, frame.end - frame.begin, first + frame.n_errors);
  FOR_GROUP (row, frame.begin, frame.end)
    if (is_error(args->decoded[row]))
      put_error(args, args->places[row], frame.fed, args->words.word[row], args->decoded[row]);
}

STEP void list_buffer(const UnpackingArgs *args, int32_t slot) {
  const Frame frame = frame_of(args, slot, 0, 0);
  const UnpackedPixels pixels = args->pixels;
  const int32_t first = args->pixel_starts[slot];
  FOR_GROUP (row, frame.begin, frame.end) {
    const DecodedWord decoded = args->decoded[row];
    if (decoded.kind != WORD_PIXEL) continue;
    const int32_t pixel = first + args->places[row];
    pixels.sensor[pixel] = decoded.module;
    pixels.row[pixel] = decoded.row;
    pixels.column[pixel] = decoded.column;
    pixels.adc[pixel] = decoded.adc;
  }
  if (args->errors.type && args->error_starts[slot + 1] > args->error_starts[slot])
    list_errors(args, slot, frame);
}

GROUP_KERNEL(list_pixels, UnpackingArgs, list_buffer, BUFFER_THREADS)
