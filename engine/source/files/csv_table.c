#include "engine/source/files/csv_table.h"

#include <stdlib.h>

#include "engine/base/hash.h"
#include "engine/base/log.h"
#include "engine/source/files/csv_header.h"
#include "engine/source/files/number.h"

enum { BLOCK_ROWS = 1 << 14 };

typedef struct {
  StoredColumn *column;
  RfValueType type;
  bool identifier, not_finite, if_readable;
  int field;
  int n_blocks;
  char *block;
} Target;

typedef struct {
  RfPool *pool;
  StoredTable *table;
  CsvReader *reader;
  Header header;
  int n_targets;
  Target *targets;
  Target lines;
  char mark;          // the decimal mark, from the first number that has one
  const char *marked; // that number
  int64_t marked_line;
  bool mark_is_certain;
} Decoder;

static const char *current_place(const Decoder *decoder) {
  return rf_text(decoder->pool, "%s:%lld", decoder->table->file->path,
                 (long long)csv_line_number(decoder->reader));
}

static Target new_target(RfPool *pool, StoredColumn *column, const char *name, RfValueType type) {
  *column = (StoredColumn){.name = name, .encoding = encoding_of(type), .block_rows = BLOCK_ROWS};
  return (Target){.column = column,
                  .type = type,
                  .block = rf_pool_alloc(pool, BLOCK_ROWS, rf_value_size(type))};
}

static void store_block(const Decoder *decoder, Target *target, int64_t n_rows) {
  StoredColumn *column = target->column;
  const int64_t offset =
      cache_append(decoder->table->cache, target->block, (size_t)(n_rows * column->encoding.size));
  *APPEND(decoder->pool, column->blocks, target->n_blocks) = offset;
}

static void store_blocks(Decoder *decoder, int64_t n_rows) {
  for (int i = 0; i < decoder->n_targets; i++) store_block(decoder, &decoder->targets[i], n_rows);
  store_block(decoder, &decoder->lines, n_rows);
}

// A file has one decimal mark; a second would be separating thousands.
static void note_mark(Decoder *decoder, const char *field, Spelling spelling) {
  if (!decoder->mark) {
    decoder->mark = spelling.mark;
    decoder->marked = rf_text(decoder->pool, "%s", field);
    decoder->marked_line = csv_line_number(decoder->reader);
  }
  if (spelling.mark != decoder->mark)
    rf_fail(
        RF_USAGE,
        "%s: '%s' and '%s' on line %lld have different decimal marks; save the file with one, and "
        "without thousands separators",
        current_place(decoder), field, decoder->marked, (long long)decoder->marked_line);
  if (!spelling.like_groups || (spelling.mark == '.' && decoder->header.separator != ';'))
    decoder->mark_is_certain = true;
}

static _Noreturn void reject_field(const Decoder *decoder, const Target *target,
                                   const char *field) {
  const char *place = current_place(decoder), *name = target->column->name;
  if (!*field) rf_fail(RF_USAGE, "%s: column '%s' is empty", place, name);
  if (rf_same_text(field, name))
    rf_fail(RF_USAGE, "%s: the header again; remove it, or give the files separately", place);
  double real = 0;
  Spelling spelling;
  if (strpbrk(field, "123456789") && !parse_number(field, TYPE_F64, &real, &spelling))
    rf_fail(RF_USAGE,
            "%s: column '%s' is '%.60s'; write a plain number such as -1234.5, with no thousands "
            "separators",
            place, name, field);
  rf_fail(RF_USAGE, "%s: column '%s' is '%.60s', which is not %s", place, name, field,
          type_description(target->type));
}

static const char *count_advice(const Decoder *decoder, int n_fields) {
  if (!csv_line_was_ended(decoder->reader)) return "; the file seems cut short";
  if (decoder->table->n_rows == 0 && n_fields == decoder->header.names.count + 1)
    return "; if each row starts with its name, as R writes them, save with row.names = FALSE";
  return "";
}

// Only empty fields may be left over, at the end of the row or of the header.
static void check_field_count(const Decoder *decoder, RfNames fields) {
  const RfNames names = decoder->header.names;
  const RfNames longer = fields.count > names.count ? fields : names;
  for (int i = min_i32(fields.count, names.count); i < longer.count; i++)
    if (*longer.items[i])
      rf_fail(RF_USAGE, "%s: %d field%s, but the header on line %lld has %d%s",
              current_place(decoder), fields.count, fields.count == 1 ? "" : "s",
              (long long)decoder->header.line, names.count, count_advice(decoder, fields.count));
}

static bool parse_not_finite(const char *field, RfValueType type, void *value) {
  char *end = NULL;
  const double real = !*field || rf_has_word("NA NULL", field) ? (double)NAN : strtod(field, &end);
  if (isfinite(real) || (end && *end)) return false;
  if (type == TYPE_F64)
    *(double *)value = real;
  else
    *(float *)value = (float)real;
  return true;
}

// A run may be called 2018A. Such text becomes a number that is the same for the same text.
static double any_value(const char *field) {
  double value = 0;
  if (parse_number(field, TYPE_F64, &value, &(Spelling){0}) ||
      parse_not_finite(field, TYPE_F64, &value))
    return value;
  return (double)(hash_more((Hash){0}, field, strlen(field)).low >> 11);
}

static bool parse_field(const Target *target, const char *field, void *value, Spelling *spelling) {
  if (target->if_readable) {
    *(double *)value = any_value(field);
    return true;
  }
  if (parse_number(field, target->type, value, spelling)) return true;
  if (target->not_finite) return parse_not_finite(field, target->type, value);
  if (!target->identifier || !parse_number(field, TYPE_U64, value, spelling)) return false;
  target->column->encoding.kind = KIND_UNSIGNED;
  return true;
}

static void decode_row(Decoder *decoder) {
  const RfNames fields = csv_fields(decoder->reader, decoder->header.separator);
  check_field_count(decoder, fields);
  const int64_t row = decoder->table->n_rows++ % BLOCK_ROWS;
  for (int i = 0; i < decoder->n_targets; i++) {
    const Target *target = &decoder->targets[i];
    const char *field = target->field < fields.count ? fields.items[target->field] : "";
    Spelling spelling = {0};
    if (!parse_field(target, field, target->block + row * target->column->encoding.size, &spelling))
      reject_field(decoder, target, field);
    if (spelling.mark) note_mark(decoder, field, spelling);
  }
  const int64_t line = csv_line_number(decoder->reader);
  memcpy(decoder->lines.block + (size_t)row * sizeof line, &line, sizeof line);
  if (row + 1 == BLOCK_ROWS) store_blocks(decoder, BLOCK_ROWS);
}

static void decode_rows(Decoder *decoder) {
  for (const char *line; (line = csv_next_line(decoder->reader));) {
    if (is_skipped(line)) continue;
    decode_row(decoder);
    // A file that was cut within its last number differs from a whole one in nothing else.
    if (!csv_line_was_ended(decoder->reader))
      notice("%s: the last line has no line end; check that the file was not cut short",
             current_place(decoder));
  }
  store_blocks(decoder, decoder->table->n_rows % BLOCK_ROWS);
  if (decoder->mark && !decoder->mark_is_certain)
    rf_fail(
        RF_USAGE,
        "%s:%lld: the '%c' in '%s' may be a decimal mark or separate thousands; save the file with "
        "commas between fields, decimal points and no thousands separators",
        decoder->table->file->path, (long long)decoder->marked_line, decoder->mark,
        decoder->marked);
}

void read_csv_table(RfPool *pool, StoredTable *table, const WantedColumn *wanted) {
  RfPool *scratch = rf_pool_new(pool);
  Decoder decoder = {.pool = pool, .table = table, .reader = csv_open(scratch, table->file)};
  decoder.header =
      find_header(scratch, decoder.reader, table->file->path, table->n_columns, wanted);
  if (decoder.header.names.count == 0)
    rf_fail(RF_USAGE, "%s: no header that names columns", table->file->path);
  table->names = rf_copy_names(pool, decoder.header.names);

  const char *place =
      rf_text(scratch, "%s:%lld", table->file->path, (long long)decoder.header.line);
  bool has_own = false;
  for (int i = 0; i < table->n_columns; i++) {
    const int field = choose_column(scratch, table->names, &wanted[i], place);
    if (field < 0) continue;
    const char *name = rf_text(pool, "%s", decoder.header.names.items[field]);
    Target *target = APPEND(scratch, decoder.targets, decoder.n_targets);
    *target = new_target(scratch, &table->columns[i], name, wanted[i].type);
    target->field = field;
    target->identifier = wanted[i].identifier;
    target->not_finite = wanted[i].not_finite;
    target->if_readable = wanted[i].if_readable;
    has_own |= !target->if_readable;
    if (rf_find_name(decoder.header.lists, name) >= 0 && !target->if_readable)
      rf_fail(RF_USAGE,
              "%s: column '%s' holds a vector in each row; fill the ntuple once for each hit, or "
              "have Geant4 write it as a ROOT file",
              table->file->path, name);
  }
  if (!has_own) rf_fail(RF_USAGE, "%s: it names none of the table's columns", place);
  csv_skip_to(decoder.reader, decoder.header.line);
  decoder.lines = new_target(scratch, &table->lines, "line", TYPE_I64);
  decode_rows(&decoder);
  rf_pool_free(scratch);
}
