// Unpacks a deflate stream (RFC 1951) that lies in a file, with the help of the cache's crew.
#pragma once

#include "engine/source/files/file_cache.h"

typedef struct {
  FileCache *cache;
  const FileStamp *file;
  int64_t start, end; // in the file
  int64_t size;       // when unpacked
} Deflated;

typedef struct Inflater Inflater;

Inflater *inflater_open(RfPool *pool, Deflated data);
// False if the stream is damaged, or ends too soon.
bool inflate_exactly(Inflater *inflater, void *bytes, size_t size);
