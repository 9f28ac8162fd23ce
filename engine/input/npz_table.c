// npz: a zip archive with one NumPy array for each column. Uncompressed arrays stay where they are.
#include <unzip.h>

#include "engine/input/npy.h"
#include "engine/input/stored_table.h"

enum {
  PIECE_SIZE = 1 << 18,
  // Reading an uncompressed array only for its checksum would hold up the start of a large run.
  ALWAYS_CHECKED_SIZE = 16 << 20,
};

typedef struct {
  Pool *pool;
  StoredTable *table;
  unzFile zip;
  unz64_file_pos *positions; // of table->names
  char *piece;
  double decoded_bytes;
} Archive;

static _Noreturn void fail_damaged(const Archive *archive, const char *what) {
  fail(STATUS_USAGE, "%s: %s: the file is cut short, damaged or no npz archive",
       archive->table->file->path, what);
}

static _Noreturn void fail_damaged_array(const Archive *archive, const char *name) {
  fail_damaged(archive, text(archive->pool, "cannot read array '%s'", name));
}

static void close_zip(void *zip) { unzClose(zip); }

// No checksum covers an entry's name, and a damaged one would hide a column. But the name is
// written twice: in the directory, and before the entry's extra field and data.
static bool has_same_local_name(const Archive *archive, const char *name) {
  if (unzOpenCurrentFile(archive->zip) != UNZ_OK) return false;
  const size_t length = strlen(name);
  const int64_t end = (int64_t)unzGetCurrentFileZStreamPos64(archive->zip) -
                      unzGetLocalExtrafield(archive->zip, NULL, 0);
  if (end < (int64_t)length || end > archive->table->file->size) return false;
  storage_read(archive->table->storage, archive->table->file, end - (int64_t)length, archive->piece,
               length);
  return memcmp(archive->piece, name, length) == 0;
}

static void list_arrays(Archive *archive, Pool *scratch) {
  unz_global_info64 directory;
  if (unzGetGlobalInfo64(archive->zip, &directory) != UNZ_OK) fail_damaged(archive, "no directory");
  int count = 0;
  for (ZPOS64_T entry = 0; entry < directory.number_entry; entry++) {
    char name[256] = {0};
    if ((entry ? unzGoToNextFile(archive->zip) : unzGoToFirstFile(archive->zip)) != UNZ_OK ||
        unzGetCurrentFileInfo64(archive->zip, NULL, name, sizeof name - 1, NULL, 0, NULL, 0) !=
            UNZ_OK ||
        !has_same_local_name(archive, name))
      fail_damaged(archive, "cannot read its directory");
    if (!ends_with(name, ".npy")) continue;
    name[strlen(name) - strlen(".npy")] = 0;
    add_name(archive->pool, &archive->table->names, text(archive->pool, "%s", name));
    unzGetFilePos64(archive->zip, APPEND(scratch, archive->positions, count));
  }
  if (count == 0)
    fail(STATUS_USAGE,
         "%s: a zip archive without NumPy arrays; unpack it, or save a spreadsheet as CSV",
         archive->table->file->path);
}

static int64_t inflate_array(Archive *archive, const char *name, int64_t size, int first_piece) {
  Storage *storage = archive->table->storage;
  const int64_t start = storage_reserve(storage, size);
  int64_t done = 0;
  int got = first_piece;
  for (; got > 0; got = unzReadCurrentFile(archive->zip, archive->piece, PIECE_SIZE)) {
    storage_write(storage, start + done, archive->piece, (size_t)got);
    done += got;
  }
  if (got < 0 || done != size) fail_damaged_array(archive, name);
  return start;
}

static void check_in_place(const Archive *archive, const char *name, int64_t start,
                           const unz_file_info64 *entry) {
  const StoredTable *table = archive->table;
  const int64_t size = (int64_t)entry->uncompressed_size;
  if (size > table->file->size - start) fail_damaged_array(archive, name);
  if (size > ALWAYS_CHECKED_SIZE) return;
  uLong checksum = 0;
  for (int64_t done = 0; done < size; done += PIECE_SIZE) {
    const size_t piece = size - done < PIECE_SIZE ? (size_t)(size - done) : PIECE_SIZE;
    storage_read(table->storage, table->file, start + done, archive->piece, piece);
    checksum = crc32_z(checksum, (const Bytef *)archive->piece, piece);
  }
  if (checksum != entry->crc) fail_damaged_array(archive, name);
}

static StoredColumn store_array(Archive *archive, int position, int64_t *n_rows) {
  const FileStamp *file = archive->table->file;
  const char *name = archive->table->names.items[position];
  unz_file_info64 entry;
  if (unzGoToFilePos64(archive->zip, &archive->positions[position]) != UNZ_OK ||
      unzGetCurrentFileInfo64(archive->zip, &entry, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK ||
      unzOpenCurrentFile(archive->zip) != UNZ_OK)
    fail_damaged_array(archive, name);
  int64_t start = (int64_t)unzGetCurrentFileZStreamPos64(archive->zip);
  const int got = unzReadCurrentFile(archive->zip, archive->piece, NPY_MAX_HEADER);
  if (got < 0) fail_damaged_array(archive, name);

  NpyArray array;
  const char *problem = npy_parse(archive->piece, (size_t)got, &array);
  if (problem) fail(STATUS_USAGE, "%s: array '%s' %s", file->path, name, problem);
  const int64_t size = (int64_t)array.header_size + array.count * array.encoding.size;
  if ((ZPOS64_T)size != entry.uncompressed_size) fail_damaged_array(archive, name);

  const bool compressed = entry.compression_method != 0;
  if (compressed) {
    archive->decoded_bytes += (double)size;
    check_expansion(file, archive->decoded_bytes);
    start = inflate_array(archive, name, size, got);
  } else {
    check_in_place(archive, name, start, &entry);
  }
  if (unzCloseCurrentFile(archive->zip) != UNZ_OK) fail_damaged_array(archive, name); // checksum

  *n_rows = array.count;
  StoredColumn column =
      whole_column(archive->pool, name, array.encoding, start + (int64_t)array.header_size);
  column.in_place = compressed ? NULL : file;
  return column;
}

void store_npz(Pool *pool, StoredTable *table, const WantedColumn *wanted) {
  const char *path = table->file->path;
  Pool *scratch = pool_new(pool);
  Archive archive = {.pool = pool, .table = table, .piece = NEW(scratch, char, PIECE_SIZE)};
  archive.zip = unzOpen64(path);
  if (!archive.zip) fail_damaged(&archive, "no zip directory at its end");
  pool_defer(scratch, close_zip, archive.zip);
  list_arrays(&archive, scratch);

  int *positions = NEW(scratch, int, table->n_columns);
  for (int i = 0; i < table->n_columns; i++)
    positions[i] = choose_column(pool, table->names, &wanted[i], path);

  const char *previous = NULL;
  for (int i = 0; i < table->n_columns; i++) {
    if (positions[i] < 0) continue;
    int64_t n_rows = 0;
    table->columns[i] = store_array(&archive, positions[i], &n_rows);
    if (previous && n_rows != table->n_rows)
      fail(STATUS_USAGE, "%s: array '%s' has %s values but '%s' has %s; columns must be as long",
           path, table->columns[i].name, count_text(pool, n_rows), previous,
           count_text(pool, table->n_rows));
    previous = table->columns[i].name;
    table->n_rows = n_rows;
  }
  pool_free(scratch);
}
