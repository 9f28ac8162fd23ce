// Where columns lie: in the user's own files, or decoded in temporary files that have no name.
// Any thread may call these functions, and few descriptors are open however many files there are.
#pragma once

#include <stdint.h>
#include <time.h>

#include "engine/base/crew.h"
#include "recoflow/text.h"

// A file as it was when it was first opened.
typedef struct {
  const char *path;
  int64_t size;
  struct timespec modified;
} FileStamp;

const FileStamp *stamp_file(RfPool *pool, const char *path);

typedef struct FileCache FileCache;

// Its temporary file is made when first written, in `folder`, or for NULL in $TMPDIR.
FileCache *cache_new(RfPool *pool, const char *folder);
FileCache *cache_in_memory(RfPool *pool); // for tables that never were on a disk
// For $TMPDIR, with a crew of so many threads to decode files into it. The others have one thread.
FileCache *cache_with_threads(RfPool *pool, int threads);
Crew *cache_crew(const FileCache *cache);

// Returns the offset of fresh room. With one thread, it follows the room before.
int64_t cache_reserve(FileCache *cache, int64_t size);
void cache_write(FileCache *cache, int64_t offset, const void *bytes, size_t size);
int64_t cache_append(FileCache *cache, const void *bytes, size_t size);

// From a user's file, or for NULL from such room.
void cache_read(FileCache *cache, const FileStamp *file, int64_t offset, void *bytes, size_t size);
