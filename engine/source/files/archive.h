// Reads and writes zip archives, zip64 included. minizip would do, but the version in Debian 12 and
// Ubuntu 22.04 fails on the 64-bit sizes and offsets that NumPy writes from 2 GiB on.
#pragma once

#include <stdio.h>

#include "engine/source/files/file_cache.h"

typedef struct {
  const char *name;
  int method;            // of compression; 0 is none
  uint32_t checksum;     // CRC-32
  int64_t size;          // when unpacked
  int64_t start, packed; // where its bytes are in the file, and how many
} ArchiveEntry;

const ArchiveEntry *archive_entries(RfPool *pool, FileCache *cache, const FileStamp *file,
                                    int *count);

typedef struct EntryReader EntryReader;

EntryReader *entry_open(RfPool *pool, FileCache *cache, const FileStamp *file,
                        const ArchiveEntry *entry);
// Returns less than `size` only at the end. The call that gets there verifies the checksum.
size_t entry_read(EntryReader *reader, void *bytes, size_t size);

// Writes uncompressed entries to an empty file that can seek. Errors show in ferror().
typedef struct {
  RfPool *pool;
  FILE *file;
  int n_entries;
  ArchiveEntry *entries;
} ArchiveWriter;

void archive_add_entry(ArchiveWriter *writer, const char *name);
void archive_write(ArchiveWriter *writer, const void *bytes, size_t size); // to the latest entry
void archive_finish(const ArchiveWriter *writer);
