// The records and their fields are those of PKWARE's APPNOTE.TXT. All numbers are little-endian.
// libdeflate sums, over twice as fast as zlib.
#include "engine/source/files/archive.h"

#include <libdeflate.h>
#include <string.h>

#include "engine/source/files/inflater.h"

enum { DEFLATED = 8, MAX_COMMENT = UINT16_MAX, ZIP64_FIELD = 1, ZIP64_VERSION = 45 };

#define PACKED __attribute__((packed))

typedef struct PACKED {
  char signature[4];
  uint16_t disk, first_disk, entries_on_disk, entries;
  uint32_t directory_size, directory_start;
  uint16_t comment_length;
} End;

typedef struct PACKED {
  char signature[4];
  uint32_t disk;
  int64_t end64_start;
  uint32_t disks;
} End64Locator;

typedef struct PACKED {
  char signature[4];
  int64_t record_size;
  uint16_t made_by, needs;
  uint32_t disk, first_disk;
  int64_t entries_on_disk, entries, directory_size, directory_start;
} End64;

typedef struct PACKED {
  uint16_t needs, flags, method, time, date;
  uint32_t checksum, packed, size;
  uint16_t name_length, extra_length;
} Description;

typedef struct PACKED {
  char signature[4];
  Description is;
} LocalHeader;

typedef struct PACKED {
  char signature[4];
  uint16_t made_by;
  Description is;
  uint16_t comment_length, disk, internal_attributes;
  uint32_t external_attributes, header_start;
} DirectoryHeader;

typedef struct PACKED {
  uint16_t kind, length;
  int64_t size, packed;
} WideSizes;

// ---- Reading ----

// A place in the file.
typedef struct {
  FileCache *cache;
  const FileStamp *file;
  int64_t offset;
} Cursor;

static void expect(const Cursor *at, bool condition) {
  if (!condition)
    rf_fail(RF_USAGE, "%s: the file is cut short, damaged or no npz archive", at->file->path);
}

static void move_to(Cursor *at, int64_t offset, int64_t bytes_ahead) {
  expect(at, offset >= 0 && bytes_ahead >= 0 && offset <= at->file->size - bytes_ahead);
  at->offset = offset;
}

static void take(Cursor *at, void *bytes, size_t size) {
  move_to(at, at->offset, (int64_t)size);
  cache_read(at->cache, at->file, at->offset, bytes, size);
  at->offset += (int64_t)size;
}

static void take_record(Cursor *at, const char *signature, void *record, size_t size) {
  take(at, record, size);
  expect(at, memcmp(record, signature, strlen(signature)) == 0);
}

static char *take_text(RfPool *pool, Cursor *at, size_t length) {
  char *string = NEW(pool, char, length + 1);
  take(at, string, length);
  return string;
}

// The last record is followed only by the archive's comment.
static int64_t find_end(RfPool *pool, Cursor at) {
  const int64_t longest = (int64_t)sizeof(End) + MAX_COMMENT;
  const int64_t length = at.file->size < longest ? at.file->size : longest;
  const int64_t start = at.offset = at.file->size - length;
  const char *tail = take_text(pool, &at, (size_t)length);
  int64_t found = length - (int64_t)sizeof(End);
  while (found >= 0 && memcmp(tail + found, "PK\5\6", 4) != 0) found--;
  expect(&at, found >= 0);
  return start + found;
}

static _Noreturn void refuse_appended(const FileStamp *file) {
  rf_fail(RF_USAGE,
          "%s: the archive is damaged, or more was appended to it; give each npz file separately",
          file->path);
}

// An archive that follows another has offsets that point into the first.
static End64 directly_before(const Cursor *at, End64 end, int64_t start) {
  if (end.directory_start < 0 || end.directory_size != start - end.directory_start)
    refuse_appended(at->file);
  return end;
}

static End64 read_end(RfPool *pool, Cursor at) {
  const int64_t end_start = at.offset = find_end(pool, at);
  End end;
  take(&at, &end, sizeof end);
  char next = 0; // padding may follow, but not the beginning of another archive
  at.offset += end.comment_length;
  if (at.offset < at.file->size) take(&at, &next, 1);
  if (next == 'P') refuse_appended(at.file);
  End64 wide = {.entries = end.entries,
                .directory_size = end.directory_size,
                .directory_start = end.directory_start};
  End64Locator locator;
  if (end_start < (int64_t)sizeof locator) return wide;
  at.offset = end_start - (int64_t)sizeof locator;
  take(&at, &locator, sizeof locator);
  if (memcmp(locator.signature, "PK\6\7", 4) != 0) return directly_before(&at, wide, end_start);
  at.offset = locator.end64_start;
  take_record(&at, "PK\6\6", &wide, sizeof wide);
  return directly_before(&at, wide, end_start - (int64_t)(sizeof locator + sizeof wide));
}

// A number whose 32 bits are all set stands, with 64, in the zip64 one of the extra fields.
static void widen_numbers(Cursor at, int extra_length, ArchiveEntry *entry) {
  int64_t *const numbers[] = {&entry->size, &entry->packed, &entry->start};
  for (const int64_t end = at.offset + extra_length; at.offset < end;) {
    struct {
      uint16_t kind, length;
    } field;
    take(&at, &field, sizeof field);
    if (field.kind == ZIP64_FIELD) {
      for (int i = 0; i < COUNT_OF(numbers); i++)
        if (*numbers[i] == UINT32_MAX) take(&at, numbers[i], sizeof(int64_t));
      return;
    }
    at.offset += field.length;
  }
}

static ArchiveEntry take_entry(RfPool *pool, Cursor *directory) {
  DirectoryHeader header;
  take_record(directory, "PK\1\2", &header, sizeof header);
  ArchiveEntry entry = {.name = take_text(pool, directory, header.is.name_length),
                        .method = header.is.method,
                        .checksum = header.is.checksum,
                        .size = header.is.size,
                        .start = header.header_start,
                        .packed = header.is.packed};
  widen_numbers(*directory, header.is.extra_length, &entry);
  directory->offset += header.is.extra_length + header.comment_length;

  Cursor at = {directory->cache, directory->file, entry.start};
  LocalHeader local;
  take_record(&at, "PK\3\4", &local, sizeof local);
  // No checksum covers a name, and a damaged one would hide a column. But it is written twice.
  expect(&at, rf_same_text(take_text(pool, &at, local.is.name_length), entry.name));
  entry.start = at.offset + local.is.extra_length;
  move_to(&at, entry.start, entry.packed);
  expect(&at, entry.size >= 0 && (entry.method != 0 || entry.size == entry.packed));
  return entry;
}

const ArchiveEntry *archive_entries(RfPool *pool, FileCache *cache, const FileStamp *file,
                                    int *count) {
  enum { MAX_ENTRIES = 1 << 14 };
  Cursor at = {cache, file, 0};
  const End64 end = read_end(pool, at);
  move_to(&at, end.directory_start, end.directory_size);
  if (end.entries > MAX_ENTRIES)
    rf_fail(RF_USAGE, "%s: more arrays than the limit of 16,384", file->path);
  ArchiveEntry *entries = NULL;
  for (*count = 0; *count < end.entries;) {
    const ArchiveEntry entry = take_entry(pool, &at);
    *APPEND(pool, entries, *count) = entry;
  }
  expect(&at, at.offset == end.directory_start + end.directory_size);
  return entries;
}

struct EntryReader {
  const ArchiveEntry *entry;
  Cursor at;
  int64_t left; // to unpack
  uint32_t checksum;
  Inflater *inflater;
};

EntryReader *entry_open(RfPool *pool, FileCache *cache, const FileStamp *file,
                        const ArchiveEntry *entry) {
  if (entry->method != 0 && entry->method != DEFLATED)
    rf_fail(RF_USAGE, "%s: %s is compressed in an unknown way; use numpy.savez or savez_compressed",
            file->path, entry->name);
  EntryReader *reader = NEW(pool, EntryReader, 1);
  reader->entry = entry;
  reader->at = (Cursor){cache, file, entry->start};
  reader->left = entry->size;
  if (entry->method == DEFLATED)
    reader->inflater = inflater_open(
        pool, (Deflated){cache, file, entry->start, entry->start + entry->packed, entry->size});
  return reader;
}

size_t entry_read(EntryReader *reader, void *bytes, size_t size) {
  const ArchiveEntry *entry = reader->entry;
  if ((int64_t)size > reader->left) size = (size_t)reader->left;
  bool whole = true;
  if (entry->method == 0)
    take(&reader->at, bytes, size);
  else
    whole = inflater_read(reader->inflater, bytes, size) == size;
  if (whole) reader->checksum = libdeflate_crc32(reader->checksum, bytes, size);
  reader->left -= (int64_t)size;
  if (!whole || (reader->left == 0 && reader->checksum != entry->checksum))
    rf_fail(STATUS_DAMAGED_FILE, "%s: the data of %s are damaged", reader->at.file->path,
            entry->name);
  return size;
}

// ---- Writing: always as zip64, so that large files take no path of their own ----

static void put(FILE *file, const void *bytes, size_t size) { fwrite(bytes, 1, size, file); }

static Description description_of(const ArchiveEntry *entry, size_t extra_length) {
  enum { FIRST_OF_JANUARY_1980 = 1 << 5 | 1 };
  return (Description){.needs = ZIP64_VERSION,
                       .date = FIRST_OF_JANUARY_1980,
                       .checksum = entry->checksum,
                       .packed = UINT32_MAX,
                       .size = UINT32_MAX,
                       .name_length = (uint16_t)strlen(entry->name),
                       .extra_length = (uint16_t)extra_length};
}

static void put_name_and_sizes(FILE *file, const ArchiveEntry *entry, size_t extra_length) {
  const WideSizes sizes = {ZIP64_FIELD, (uint16_t)(extra_length - offsetof(WideSizes, size)),
                           entry->size, entry->size};
  fputs(entry->name, file);
  put(file, &sizes, sizeof sizes);
}

static int64_t local_header_start(const ArchiveEntry *entry) {
  return entry->start - (int64_t)(sizeof(LocalHeader) + strlen(entry->name) + sizeof(WideSizes));
}

static void put_local_header(FILE *file, const ArchiveEntry *entry) {
  const LocalHeader header = {{'P', 'K', 3, 4}, description_of(entry, sizeof(WideSizes))};
  put(file, &header, sizeof header);
  put_name_and_sizes(file, entry, sizeof(WideSizes));
}

static void put_directory_header(FILE *file, const ArchiveEntry *entry) {
  const int64_t start = local_header_start(entry);
  const size_t extra_length = sizeof(WideSizes) + sizeof start;
  const DirectoryHeader header = {.signature = {'P', 'K', 1, 2},
                                  .made_by = ZIP64_VERSION,
                                  .is = description_of(entry, extra_length),
                                  .header_start = UINT32_MAX};
  put(file, &header, sizeof header);
  put_name_and_sizes(file, entry, extra_length);
  put(file, &start, sizeof start);
}

static void put_end(FILE *file, int n_entries, int64_t directory_start) {
  const int64_t start = ftello(file);
  const End64 wide = {.signature = {'P', 'K', 6, 6},
                      .record_size = sizeof wide - offsetof(End64, made_by),
                      .made_by = ZIP64_VERSION,
                      .needs = ZIP64_VERSION,
                      .entries_on_disk = n_entries,
                      .entries = n_entries,
                      .directory_size = start - directory_start,
                      .directory_start = directory_start};
  const End64Locator locator = {.signature = {'P', 'K', 6, 7}, .end64_start = start, .disks = 1};
  const End end = {{'P', 'K', 5, 6}, 0, 0, UINT16_MAX, UINT16_MAX, UINT32_MAX, UINT32_MAX, 0};
  put(file, &wide, sizeof wide);
  put(file, &locator, sizeof locator);
  put(file, &end, sizeof end);
}

void archive_add_entry(ArchiveWriter *writer, const char *name) {
  ArchiveEntry entry = {.name = name};
  put_local_header(writer->file, &entry);
  entry.start = ftello(writer->file);
  *APPEND(writer->pool, writer->entries, writer->n_entries) = entry;
}

void archive_write(ArchiveWriter *writer, const void *bytes, size_t size) {
  ArchiveEntry *entry = &writer->entries[writer->n_entries - 1];
  entry->checksum = libdeflate_crc32(entry->checksum, bytes, size);
  entry->size += (int64_t)size;
  put(writer->file, bytes, size);
}

void archive_finish(const ArchiveWriter *writer) {
  const int64_t directory_start = ftello(writer->file);
  for (int i = 0; i < writer->n_entries; i++)
    put_directory_header(writer->file, &writer->entries[i]);
  put_end(writer->file, writer->n_entries, directory_start);
  // The local headers again, now that the sizes and checksums are known.
  for (int i = 0; i < writer->n_entries; i++) {
    fseeko(writer->file, local_header_start(&writer->entries[i]), SEEK_SET);
    put_local_header(writer->file, &writer->entries[i]);
  }
}
