#include "engine/source/files/arrow_table.h"

#include "engine/source/files/arrow_field.h"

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

bool reader_has_table(RfPool *pool, const Reader *reader, const char *path, const char *name,
                      RfNames *columns) {
  RfPool *scratch = rf_pool_new(pool);
  const Stream *stream = open_stream(scratch, reader, path, name, NULL);
  if (stream) *columns = column_names(pool, stream);
  rf_pool_free(scratch);
  return stream != NULL;
}

// ---- The columns ----

// Puts a piece's values behind the rows that the table has so far.
static void append_values(RfPool *pool, const StoredTable *table, StoredColumn *column,
                          const StoredColumn *from, int64_t count) {
  const int64_t size = from->encoding.size;
  column->encoding = from->encoding;
  column->block_rows = ROWS_IN_BLOCK;
  for (int64_t done = 0; done < count;) {
    const int64_t block = (table->n_rows + done) / ROWS_IN_BLOCK,
                  within = (table->n_rows + done) % ROWS_IN_BLOCK;
    const int64_t rows =
        count - done < ROWS_IN_BLOCK - within ? count - done : ROWS_IN_BLOCK - within;
    if (within == 0) {
      int64_t n_blocks = block;
      *APPEND(pool, column->blocks, n_blocks) = cache_reserve(table->cache, ROWS_IN_BLOCK * size);
    }
    cache_write(table->cache, column->blocks[block] + within * size, from->memory + done * size,
                (size_t)(rows * size));
    done += rows;
  }
}

// A column stays only if every piece has it.
static void append_rows(RfPool *pool, StoredTable *table, const StoredTable *piece) {
  for (int i = 0; i < table->n_columns; i++) {
    if (!piece->columns[i].name) table->columns[i].name = NULL;
    if (table->columns[i].name)
      append_values(pool, table, &table->columns[i], &piece->columns[i], piece->n_rows);
  }
  if (piece->lengths.name)
    append_values(pool, table, &table->lengths, &piece->lengths, piece->n_rows);
  table->n_rows += piece->n_rows;
}

static void append_piece(RfPool *pool, StoredTable *table, const Stream *stream,
                         const WantedColumn *wanted) {
  RfPool *scratch = rf_pool_new(pool);
  MemoryTable given = {.place = stream->path,
                       .first_row = (table->entries ? table->entries : table)->n_rows};
  import_columns(
      scratch,
      field_rows(scratch, &stream->schema, &stream->array, 0, stream->array.length, stream->path),
      &given);
  const StoredTable *piece = read_memory_table(scratch, &given, table->n_columns, wanted);
  if (piece->entries && !table->entries) {
    StoredTable *entries = rf_pool_copy(pool, table, sizeof *table);
    entries->columns =
        rf_pool_copy(pool, table->columns, (size_t)table->n_columns * sizeof *table->columns);
    table->entries = entries;
  }
  append_rows(pool, table, piece);
  if (piece->entries) append_rows(pool, table->entries, piece->entries);
  rf_pool_free(scratch);
}

// Names the table's columns, and returns those names.
static RfNames choose_columns(RfPool *pool, StoredTable *table, const WantedColumn *wanted) {
  RfNames chosen = {0};
  bool has_own = false;
  for (int i = 0; i < table->n_columns; i++) {
    const int found = choose_column(pool, table->names, &wanted[i], table->file->path);
    if (found < 0) continue;
    const char *name = table->names.items[found];
    table->columns[i] = (StoredColumn){.name = name, .encoding = encoding_of(wanted[i].type)};
    if (rf_find_name(chosen, name) < 0) rf_add_name(pool, &chosen, name);
    has_own |= !wanted[i].if_readable;
  }
  if (!has_own)
    rf_fail(RF_USAGE,
            "%s: none of its columns (%.500s) is one of the table's; a source's `tables` key in "
            "YAML maps other names",
            table->file->path, rf_join_names(pool, table->names, ", "));
  return chosen;
}

// NULL if the file's only table stands for this one.
static const char *name_for_reader(RfPool *pool, const Reader *reader, const char *path,
                                   const char *name, RfNames *columns) {
  if (reader_has_table(pool, reader, path, name, columns)) return name;
  if (!reader_has_table(pool, reader, path, NULL, columns))
    rf_fail(RF_USAGE, "%s: no table '%s'", path, name);
  return NULL;
}

void survey_arrow_table(RfPool *pool, const Reader *reader, const char *path, const char *name,
                        Survey *survey) {
  RfPool *scratch = rf_pool_new(pool);
  RfNames all, own = {0};
  name = name_for_reader(scratch, reader, path, name, &all);
  for (int i = 0; i < all.count; i++)
    if (*all.items[i] != '/') rf_add_name(scratch, &own, all.items[i]);
  rf_add_name(scratch, &own, NULL);
  Stream *stream = open_stream(scratch, reader, path, name, own.items);
  for (const char **column = own.items; *column; column++)
    add_found_column(pool, survey, *column, TYPE_F64);
  // The first pieces may be empty, and tell only the types.
  for (MemoryTable piece = {0}; stream && piece.n_rows == 0 && next_array(stream);) {
    const struct ArrowArray *array = &stream->array;
    piece = (MemoryTable){.place = path};
    import_columns(scratch, field_rows(scratch, &stream->schema, array, 0, array->length, path),
                   &piece);
    survey->count = 0, survey->columns = NULL;
    survey_memory_table(pool, &piece, survey);
  }
  rf_pool_free(scratch);
}

void read_arrow_table(RfPool *pool, const Reader *reader, const char *name, StoredTable *table,
                      const WantedColumn *wanted) {
  const char *path = table->file->path;
  RfPool *scratch = rf_pool_new(pool);
  name = name_for_reader(pool, reader, path, name, &table->names);
  RfNames chosen = choose_columns(scratch, table, wanted);
  rf_add_name(scratch, &chosen, NULL);
  Stream *stream = open_stream(scratch, reader, path, name, chosen.items);
  const RfNames given = stream ? column_names(scratch, stream) : (RfNames){0};
  for (const char **column = chosen.items; *column; column++)
    if (rf_find_name(given, *column) < 0)
      rf_fail(RF_FAILED, "%s: its reader left out the column '%s'", path, *column);
  while (stream && next_array(stream)) append_piece(pool, table, stream, wanted);
  rf_pool_free(scratch);
}
