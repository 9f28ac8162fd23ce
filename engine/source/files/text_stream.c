// zlib's gzread() would be shorter, but it drops whatever follows a member and starts no other.
#include "engine/source/files/text_stream.h"

#include <libdeflate.h>
#include <zlib.h>

#include "engine/source/files/inflater.h"
#include "engine/source/files/stored_table.h"

enum { PIECE_SIZE = 1 << 10, GZIP_ONLY = 16, AFTER_HEADER = 128 };

struct TextStream {
  FileCache *cache;
  const FileStamp *file;
  int64_t offset;
  bool compressed, in_member;
  double decoded_bytes;
  int64_t member_start, member_size;
  uint32_t checksum; // of the member so far
  Inflater *inflater;
  z_stream header; // reads what comes before a member's data
  Bytef piece[PIECE_SIZE];
};

static size_t read_bytes(TextStream *stream, void *bytes, size_t size) {
  const size_t left = (size_t)(stream->file->size - stream->offset);
  if (size > left) size = left;
  cache_read(stream->cache, stream->file, stream->offset, bytes, size);
  stream->offset += (int64_t)size;
  return size;
}

static void refuse_other_format(const char *path, const char *start) {
  static const struct {
    const char *magic, *name, *remedy;
  } formats[] = {{"BZh91AY", "bzip2", "unpack it, or use gzip"},
                 {"\3757zXZ", "xz", "unpack it, or use gzip"},
                 {"(\265/\375", "Zstandard", "unpack it, or use gzip"},
                 {"\211HDF", "HDF5", "save its columns as npz"},
                 {"\223NUMPY", "npy", "save an array for each column with numpy.savez"}};
  for (int i = 0; i < COUNT_OF(formats); i++)
    if (strncmp(start, formats[i].magic, strlen(formats[i].magic)) == 0)
      rf_fail(RF_USAGE, "%s: the format %s is not read; %s", path, formats[i].name,
              formats[i].remedy);
}

static void end_header(void *header) { inflateEnd(header); }

TextStream *text_open(RfPool *pool, FileCache *cache, const FileStamp *file) {
  TextStream *stream = NEW(pool, TextStream, 1);
  stream->cache = cache;
  stream->file = file;
  char start[8] = {0};
  read_bytes(stream, start, sizeof start);
  refuse_other_format(file->path, start);
  stream->compressed = memcmp(start, "\37\213", 2) == 0;
  if (stream->compressed) {
    if (inflateInit2(&stream->header, MAX_WBITS + GZIP_ONLY) != Z_OK)
      rf_fail(RF_FAILED, "out of host memory");
    rf_pool_defer(pool, end_header, &stream->header);
    stream->inflater = inflater_open(pool, (Deflated){cache, file, .end = file->size});
  }
  text_rewind(stream);
  return stream;
}

void text_rewind(TextStream *stream) {
  stream->offset = 0;
  stream->decoded_bytes = 0;
  stream->in_member = false;
}

static _Noreturn void reject_member(const TextStream *stream, int status) {
  if (status == Z_MEM_ERROR) rf_fail(RF_FAILED, "out of host memory");
  if (stream->member_start > 0 && stream->member_size == 0)
    rf_fail(RF_USAGE,
            "%s: what follows byte %lld of the compressed file is no gzip data; the file is "
            "damaged or cut short, or something was appended uncompressed. Write it again",
            stream->file->path, (long long)stream->member_start);
  rf_fail(RF_USAGE, "%s: the compressed file is %s", stream->file->path,
          status == Z_BUF_ERROR ? "cut short" : "damaged");
}

static bool is_padding(Bytef byte) { return byte == 0 || byte == '\r' || byte == '\n'; }

// False at the end of the file.
static bool feed_header(TextStream *stream) {
  z_stream *header = &stream->header;
  if (header->avail_in > 0) return true;
  header->next_in = stream->piece;
  header->avail_in = (uInt)read_bytes(stream, stream->piece, PIECE_SIZE);
  return header->avail_in > 0;
}

// False if only padding is left.
static bool start_member(TextStream *stream) {
  z_stream *header = &stream->header;
  header->avail_in = 0;
  while (feed_header(stream) && is_padding(*header->next_in)) header->next_in++, header->avail_in--;
  if (header->avail_in == 0) return false;
  stream->member_start = stream->offset - header->avail_in;
  stream->member_size = stream->checksum = 0;
  inflateReset(header);
  header->next_out = stream->piece; // it writes nothing, but must have a place
  do {
    feed_header(stream);
    const int status = inflate(header, Z_BLOCK);
    if (status != Z_OK) reject_member(stream, status);
  } while (!(header->data_type & AFTER_HEADER));
  inflater_restart(stream->inflater, stream->offset - header->avail_in);
  stream->in_member = true;
  return true;
}

// The data are followed by their checksum and their size, little-endian (RFC 1952).
static void end_member(TextStream *stream) {
  const int status = inflater_status(stream->inflater);
  if (status != Z_STREAM_END) reject_member(stream, status);
  stream->offset = inflater_offset(stream->inflater);
  const uint32_t expected[] = {stream->checksum, (uint32_t)stream->member_size};
  for (int i = 0; i < COUNT_OF(expected); i++) {
    uint32_t found = 0;
    if (read_bytes(stream, &found, sizeof found) < sizeof found) reject_member(stream, Z_BUF_ERROR);
    if (found != expected[i]) reject_member(stream, Z_DATA_ERROR);
  }
  stream->in_member = false;
}

size_t text_read(TextStream *stream, char *text, size_t size) {
  if (!stream->compressed) return read_bytes(stream, text, size);
  size_t done = 0;
  while (done < size && (stream->in_member || start_member(stream))) {
    const size_t count = inflater_read(stream->inflater, text + done, size - done);
    stream->checksum = libdeflate_crc32(stream->checksum, text + done, count);
    stream->member_size += (int64_t)count;
    done += count;
    if (inflater_status(stream->inflater) != Z_OK) end_member(stream);
  }
  stream->decoded_bytes += (double)done;
  check_expansion(stream->file, stream->decoded_bytes);
  return done;
}
