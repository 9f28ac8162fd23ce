#include "engine/source/files/arrow_table.h"

#include "engine/source/files/arrow_field.h"

enum { BLOCK_ROWS = 1 << 16 };

// ---- The stream ----

typedef struct {
  const char *path;
  struct ArrowArrayStream stream;
  struct ArrowSchema schema;
  struct ArrowArray array;
} Stream;

static void close_stream(void *context) {
  Stream *open = context;
  if (open->array.release) open->array.release(&open->array);
  if (open->schema.release) open->schema.release(&open->schema);
  if (open->stream.release) open->stream.release(&open->stream);
}

static void check_stream(Stream *open, int error) {
  if (!error) return;
  const char *message = open->stream.get_last_error(&open->stream);
  rf_fail(RF_USAGE, "%s: %s", open->path, message ? message : strerror(error));
}

// NULL if the file has no such table.
static Stream *open_stream(RfPool *pool, const Reader *reader, const char *path, const char *name,
                           const char *const *columns) {
  Stream *open = NEW(pool, Stream, 1);
  open->path = path;
  rf_pool_defer(pool, close_stream, open);
  if (!reader->open(reader->user, path, name, columns, &open->stream)) return NULL;
  if (!open->stream.release) rf_fail(RF_FAILED, "%s: its reader gave no stream", path);
  check_stream(open, open->stream.get_schema(&open->stream, &open->schema));
  if (!rf_same_text(open->schema.format, "+s"))
    rf_fail(RF_FAILED, "%s: its reader gave no stream of struct arrays", path);
  return open;
}

static bool next_array(Stream *open) {
  if (open->array.release) open->array.release(&open->array);
  check_stream(open, open->stream.get_next(&open->stream, &open->array));
  return open->array.release != NULL;
}

static RfNames column_names(RfPool *pool, const Stream *open) {
  const RfNames names = {(int)open->schema.n_children,
                         NEW(pool, const char *, open->schema.n_children)};
  for (int i = 0; i < names.count; i++) {
    const char *name = open->schema.children[i]->name;
    names.items[i] = rf_text(pool, "%s", name ? name : "");
  }
  return names;
}

bool reader_has_table(RfPool *pool, const Reader *reader, const char *path, const char *name) {
  RfPool *scratch = rf_pool_new(pool);
  const bool found = open_stream(scratch, reader, path, name, NULL) != NULL;
  rf_pool_free(scratch);
  return found;
}

// ---- The columns ----

typedef struct {
  RfPool *pool;
  StoredTable *table;
  Stream *stream;
  int *children; // each wanted column's position in the stream, or -1
  int lists;     // the position of one that holds lists, or -1
} Decoder;

// Puts values behind the rows that the table has so far.
static void append_values(RfPool *pool, const StoredTable *table, StoredColumn *column,
                          MemoryColumn from, int64_t count) {
  const int64_t size = from.encoding.size;
  column->encoding = from.encoding;
  column->block_rows = BLOCK_ROWS;
  for (int64_t done = 0; done < count;) {
    const int64_t block = (table->n_rows + done) / BLOCK_ROWS,
                  within = (table->n_rows + done) % BLOCK_ROWS;
    const int64_t rows = count - done < BLOCK_ROWS - within ? count - done : BLOCK_ROWS - within;
    if (within == 0) {
      int64_t n_blocks = block;
      *APPEND(pool, column->blocks, n_blocks) = cache_reserve(table->cache, BLOCK_ROWS * size);
    }
    cache_write(table->cache, column->blocks[block] + within * size, from.values + done * size,
                (size_t)(rows * size));
    done += rows;
  }
}

static _Noreturn void reject_null(const StoredTable *table, ArrowField column, int64_t entry) {
  rf_fail(RF_USAGE, "%s: column '%s' has a null in %s %lld; fill it, or drop it from the file",
          column.place, name_of(column), table->entries ? "entry" : "row",
          (long long)entry + (table->entries ? table->entries : table)->n_rows);
}

// The values of a column, or the items of its lists.
static MemoryColumn checked_values(RfPool *scratch, const StoredTable *table, ArrowField column) {
  if (first_null(column) >= 0) reject_null(table, column, first_null(column));
  const ArrowField items = is_list(column.schema) ? items_of(column) : column;
  const int64_t null = first_null(items);
  for (int64_t entry = 0; null >= 0; entry++)
    if (null < offset_at(column, entry + 1) - offset_at(column, 0))
      reject_null(table, column, entry);
  const MemoryColumn values = import_column(scratch, items, NULL);
  if (values.problem)
    rf_fail(RF_USAGE, "%s: column '%s' %s", column.place, name_of(column), values.problem);
  return values;
}

static int64_t length_at(ArrowField list, int64_t entry) {
  return offset_at(list, entry + 1) - offset_at(list, entry);
}

static void check_lengths(const StoredTable *table, ArrowField list, ArrowField model) {
  for (int64_t entry = 0; entry < list.count; entry++)
    if (length_at(list, entry) != length_at(model, entry))
      rf_fail(RF_USAGE,
              "%s, entry %lld: column '%s' has %lld values but '%s' has %lld; the lists of an "
              "entry must be as long",
              list.place, (long long)entry + table->entries->n_rows, name_of(list),
              (long long)length_at(list, entry), name_of(model),
              (long long)length_at(model, entry));
}

static MemoryColumn repeated(RfPool *scratch, MemoryColumn column, const int64_t *lengths,
                             int64_t n_rows) {
  const size_t size = (size_t)column.encoding.size;
  char *values = rf_pool_alloc(scratch, (size_t)n_rows, size);
  for (int64_t entry = 0, row = 0; row < n_rows; entry++)
    for (const int64_t end = row + lengths[entry]; row < end; row++)
      memcpy(values + (size_t)row * size, column.values + (size_t)entry * size, size);
  return (MemoryColumn){.encoding = column.encoding, .values = values};
}

static void append_entries(const Decoder *decoder, RfPool *scratch, ArrowField rows) {
  StoredTable *table = decoder->table, *entries = table->entries;
  const ArrowField model = child_of(rows, decoder->lists);
  const int64_t n_rows = items_of(model).count;
  int64_t *lengths = NEW(scratch, int64_t, rows.count);
  for (int64_t entry = 0; entry < rows.count; entry++) lengths[entry] = length_at(model, entry);
  append_values(decoder->pool, entries, &entries->lengths,
                (MemoryColumn){NULL, encoding_of(TYPE_I64), (const char *)lengths}, rows.count);
  checked_values(scratch, table, model); // a null there is no fault of the others' lengths
  for (int i = 0; i < table->n_columns; i++) {
    if (decoder->children[i] < 0) continue;
    const ArrowField column = child_of(rows, decoder->children[i]);
    MemoryColumn values = checked_values(scratch, table, column);
    if (is_list(column.schema)) {
      check_lengths(table, column, model);
    } else {
      entries->columns[i].name = table->columns[i].name;
      append_values(decoder->pool, entries, &entries->columns[i], values, rows.count);
      values = repeated(scratch, values, lengths, n_rows);
    }
    append_values(decoder->pool, table, &table->columns[i], values, n_rows);
  }
  entries->n_rows += rows.count;
  table->n_rows += n_rows;
}

static void append_rows(const Decoder *decoder, RfPool *scratch, ArrowField rows) {
  StoredTable *table = decoder->table;
  for (int i = 0; i < table->n_columns; i++)
    if (decoder->children[i] >= 0)
      append_values(decoder->pool, table, &table->columns[i],
                    checked_values(scratch, table, child_of(rows, decoder->children[i])),
                    rows.count);
  table->n_rows += rows.count;
}

// Names the table's columns, and returns those names as a list that ends with NULL.
static const char *const *choose_columns(RfPool *pool, StoredTable *table,
                                         const WantedColumn *wanted) {
  RfNames chosen = {0};
  for (int i = 0; i < table->n_columns; i++) {
    const int found = choose_column(pool, table->names, &wanted[i], table->file->path);
    if (found < 0) continue;
    const char *name = table->names.items[found];
    table->columns[i] = (StoredColumn){.name = name, .encoding = encoding_of(wanted[i].type)};
    if (rf_find_name(chosen, name) < 0) rf_add_name(pool, &chosen, name);
  }
  if (chosen.count == 0 && table->n_columns > 0)
    rf_fail(RF_USAGE,
            "%s: none of its columns (%.500s) is one of the table's; a source's `tables` key in "
            "YAML maps other names",
            table->file->path, rf_join_names(pool, table->names, ", "));
  rf_add_name(pool, &chosen, NULL);
  return chosen.items;
}

static void find_children(Decoder *decoder, RfPool *scratch) {
  StoredTable *table = decoder->table;
  const RfNames given = column_names(scratch, decoder->stream);
  for (int i = 0; i < table->n_columns; i++) {
    const char *name = table->columns[i].name;
    const int child = decoder->children[i] = name ? rf_find_name(given, name) : -1;
    if (name && child < 0)
      rf_fail(RF_FAILED, "%s: its reader left out the column '%s'", table->file->path, name);
    if (name && decoder->lists < 0 && is_list(decoder->stream->schema.children[child]))
      decoder->lists = child;
  }
  if (decoder->lists < 0) return;
  StoredTable entries = *table;
  entries.columns = NEW(decoder->pool, StoredColumn, table->n_columns);
  table->entries = rf_pool_copy(decoder->pool, &entries, sizeof entries);
}

void read_arrow_table(RfPool *pool, const Reader *reader, const char *name, StoredTable *table,
                      const WantedColumn *wanted) {
  const char *path = table->file->path;
  RfPool *scratch = rf_pool_new(pool);
  const char *asked = name;
  Stream *stream = open_stream(scratch, reader, path, asked, NULL);
  if (!stream) stream = open_stream(scratch, reader, path, asked = NULL, NULL);
  if (stream) {
    table->names = column_names(pool, stream);
    stream = open_stream(scratch, reader, path, asked, choose_columns(scratch, table, wanted));
  }
  if (!stream) rf_fail(RF_USAGE, "%s: no table '%s'", path, name);

  Decoder decoder = {pool, table, stream, NEW(scratch, int, table->n_columns), -1};
  find_children(&decoder, scratch);
  while (next_array(stream)) {
    RfPool *piece = rf_pool_new(scratch);
    const ArrowField rows =
        field_rows(&stream->schema, &stream->array, 0, stream->array.length, path);
    (table->entries ? append_entries : append_rows)(&decoder, piece, rows);
    rf_pool_free(piece);
  }
  rf_pool_free(scratch);
}
