// Where columns lie: in the user's own files, or decoded in one temporary file that has no name.
// Any thread may call these functions, and few descriptors are open however many files there are.
#pragma once

#include <stdint.h>
#include <time.h>

#include "engine/base/text.h"

// A file as it was when it was first opened.
typedef struct {
  const char *path;
  int64_t size;
  struct timespec modified;
} FileStamp;

const FileStamp *stamp_file(Pool *pool, const char *path);

typedef struct Storage Storage;

// The temporary file is made when first written, in `folder`, or for NULL in $TMPDIR.
Storage *storage_new(Pool *pool, const char *folder);

// Returns the offset of fresh room in the temporary file.
int64_t storage_reserve(Storage *storage, int64_t size);
void storage_write(Storage *storage, int64_t offset, const void *bytes, size_t size);
int64_t storage_append(Storage *storage, const void *bytes, size_t size);

// From a user's file, or for NULL from the temporary one.
void storage_read(Storage *storage, const FileStamp *file, int64_t offset, void *bytes,
                  size_t size);
