// zlib's gzread() would be shorter, but it drops whatever follows a member and starts no other.
#include "engine/source/files/text_stream.h"

#include <zlib.h>

#include "engine/source/files/stored_table.h"

enum { PIECE_SIZE = 1 << 15, GZIP_ONLY = 16 };

struct TextStream {
  FileCache *cache;
  const FileStamp *file;
  int64_t offset;
  bool compressed, in_member;
  double decoded_bytes;
  z_stream inflater;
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

static void end_inflater(void *inflater) { inflateEnd(inflater); }

TextStream *text_open(RfPool *pool, const FileStamp *file) {
  TextStream *stream = NEW(pool, TextStream, 1);
  stream->cache = cache_new(pool, NULL);
  stream->file = file;
  char start[8] = {0};
  read_bytes(stream, start, sizeof start);
  refuse_other_format(file->path, start);
  stream->compressed = memcmp(start, "\37\213", 2) == 0;
  if (inflateInit2(&stream->inflater, MAX_WBITS + GZIP_ONLY) != Z_OK)
    rf_fail(RF_FAILED, "out of host memory");
  rf_pool_defer(pool, end_inflater, &stream->inflater);
  text_rewind(stream);
  return stream;
}

void text_rewind(TextStream *stream) {
  stream->offset = 0;
  stream->decoded_bytes = 0;
  stream->in_member = false;
  stream->inflater.avail_in = 0;
}

static _Noreturn void reject_member(const TextStream *stream, int status) {
  const z_stream *inflater = &stream->inflater;
  const int64_t start = stream->offset - inflater->avail_in - (int64_t)inflater->total_in;
  if (status == Z_MEM_ERROR) rf_fail(RF_FAILED, "out of host memory");
  if (start > 0 && inflater->total_out == 0)
    rf_fail(RF_USAGE,
            "%s: what follows byte %lld of the compressed file is no gzip data; the file is "
            "damaged or cut short, or something was appended uncompressed. Write it again",
            stream->file->path, (long long)start);
  rf_fail(RF_USAGE, "%s: the compressed file is %s", stream->file->path,
          status == Z_BUF_ERROR ? "cut short" : "damaged");
}

static bool is_padding(Bytef byte) { return byte == 0 || byte == '\r' || byte == '\n'; }

size_t text_read(TextStream *stream, char *text, size_t size) {
  if (!stream->compressed) return read_bytes(stream, text, size);
  z_stream *inflater = &stream->inflater;
  inflater->next_out = (Bytef *)text;
  inflater->avail_out = (uInt)size;
  while (inflater->avail_out > 0) {
    if (inflater->avail_in == 0) {
      inflater->next_in = stream->piece;
      inflater->avail_in = (uInt)read_bytes(stream, stream->piece, PIECE_SIZE);
    }
    if (!stream->in_member && inflater->avail_in == 0) break;
    if (!stream->in_member && is_padding(*inflater->next_in)) {
      inflater->next_in++, inflater->avail_in--;
      continue;
    }
    if (!stream->in_member) inflateReset(inflater);
    const int status = inflate(inflater, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) reject_member(stream, status);
    stream->in_member = status == Z_OK;
  }
  size -= inflater->avail_out;
  stream->decoded_bytes += (double)size;
  check_expansion(stream->file, stream->decoded_bytes);
  return size;
}
