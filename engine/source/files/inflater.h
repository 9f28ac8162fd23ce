// Unpacks a deflate stream (RFC 1951) that lies in a file, with the help of the cache's crew.
#pragma once

#include "engine/source/files/file_cache.h"

typedef struct {
  FileCache *cache;
  const FileStamp *file;
  int64_t start, end; // in the file
  int64_t size;       // when unpacked; 0 if that is not known
} Deflated;

typedef struct Inflater Inflater;

Inflater *inflater_open(RfPool *pool, Deflated data);
// Returns less than `size` only once the stream has stopped.
size_t inflater_read(Inflater *inflater, void *bytes, size_t size);
// Z_OK, or why it stopped: Z_STREAM_END, Z_BUF_ERROR if it is cut short, or else it is damaged.
int inflater_status(const Inflater *inflater);

// For a file of several streams.
int64_t inflater_offset(const Inflater *inflater); // after the stream that has ended
void inflater_restart(Inflater *inflater, int64_t offset);
