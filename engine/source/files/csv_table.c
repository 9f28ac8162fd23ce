#include "engine/source/files/csv_table.h"

#include "engine/base/log.h"
#include "engine/source/files/csv_ahead.h"

static StoredColumn new_column(const char *name, RfValueType type) {
  return (StoredColumn){.name = name, .encoding = encoding_of(type), .block_rows = CSV_BLOCK_ROWS};
}

static void store_block(RfPool *pool, const StoredTable *table, StoredColumn *column,
                        const void *block, int64_t n_rows) {
  const int64_t offset =
      cache_append(table->cache, block, (size_t)(n_rows * column->encoding.size));
  int64_t n_blocks = table->n_rows / CSV_BLOCK_ROWS;
  *APPEND(pool, column->blocks, n_blocks) = offset;
}

// Adds to the table the rows that only the decoder has.
static void store_blocks(RfPool *pool, StoredTable *table, const Decoder *decoder) {
  const int64_t n_rows = decoder->n_rows - table->n_rows;
  for (int i = 0; i < decoder->n_targets; i++)
    store_block(pool, table, decoder->targets[i].column, decoder->targets[i].block, n_rows);
  store_block(pool, table, &table->lines, decoder->lines, n_rows);
  table->n_rows = decoder->n_rows;
}

static void store_if_full(RfPool *pool, StoredTable *table, const Decoder *decoder) {
  if (decoder->n_rows - table->n_rows == CSV_BLOCK_ROWS) store_blocks(pool, table, decoder);
}

static void add_rows(RfPool *pool, StoredTable *table, Decoder *decoder, const Decoder *from) {
  for (int done = 0; done < from->n_rows;) {
    const int row = (int)(decoder->n_rows % CSV_BLOCK_ROWS);
    const int count = min_i32((int)from->n_rows - done, CSV_BLOCK_ROWS - row);
    for (int i = 0; i < decoder->n_targets; i++) {
      const int64_t size = decoder->targets[i].column->encoding.size;
      memcpy(decoder->targets[i].block + row * size, from->targets[i].block + done * size,
             (size_t)(count * size));
    }
    memcpy(decoder->lines + row, from->lines + done, (size_t)count * sizeof *from->lines);
    done += count;
    decoder->n_rows += count;
    store_if_full(pool, table, decoder);
  }
}

static void decode_rows(RfPool *pool, StoredTable *table, Decoder *decoder) {
  ReadAhead *ahead = read_ahead(decoder->pool, cache_crew(table->cache), decoder);
  for (const char *line; (line = csv_next_line(decoder->reader));) {
    if (!is_skipped(line)) {
      decode_row(decoder);
      store_if_full(pool, table, decoder);
      // A file that was cut within its last number differs from a whole one in nothing else.
      if (!csv_line_was_ended(decoder->reader))
        notice("%s:%lld: the last line has no line end; check that the file was not cut short",
               decoder->path, (long long)csv_line_number(decoder->reader));
    }
    const Decoder *decoded = take_rows_ahead(ahead);
    if (decoded) add_rows(pool, table, decoder, decoded);
  }
  store_blocks(pool, table, decoder);
  check_mark(decoder);
  for (int i = 0; i < decoder->n_targets; i++)
    if (decoder->targets[i].is_unsigned) decoder->targets[i].column->encoding.kind = KIND_UNSIGNED;
}

void read_csv_table(RfPool *pool, StoredTable *table, const WantedColumn *wanted) {
  RfPool *scratch = rf_pool_new(pool);
  const char *path = table->file->path;
  crew_join(scratch, cache_crew(table->cache));
  CsvReader *reader = csv_open(scratch, table->cache, table->file);
  const Header header = find_header(scratch, reader, path, table->n_columns, wanted);
  table->names = rf_copy_names(pool, header.names);

  // Other threads are at work until `scratch` goes: after a failure, later than table->names.
  Decoder model = {.path = path, .header = rf_pool_copy(scratch, &header, sizeof header)};
  const char *place = rf_text(scratch, "%s:%lld", path, (long long)header.line);
  bool has_own = false;
  for (int i = 0; i < table->n_columns; i++) {
    const int field = choose_column(scratch, table->names, &wanted[i], place);
    if (field < 0) continue;
    const char *name = table->names.items[field];
    table->columns[i] = new_column(name, wanted[i].type);
    *APPEND(scratch, model.targets, model.n_targets) =
        (Target){.wanted = wanted[i], .column = &table->columns[i], .field = field};
    has_own |= !wanted[i].if_readable;
    if (rf_find_name(header.lists, name) >= 0 && !wanted[i].if_readable)
      rf_fail(RF_USAGE,
              "%s: column '%s' holds a vector in each row; fill the ntuple once for each hit, or "
              "have Geant4 write it as a ROOT file",
              path, name);
  }
  if (!has_own) rf_fail(RF_USAGE, "%s: it names none of the table's columns", place);
  csv_skip_to(reader, header.line);
  table->lines = new_column("line", TYPE_I64);
  decode_rows(pool, table, decoder_new(scratch, &model, reader));
  rf_pool_free(scratch);
}
