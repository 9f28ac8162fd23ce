#include "engine/source/files/csv_table.h"

#include <stdlib.h>

#include "engine/base/log.h"
#include "engine/source/files/csv.h"
#include "engine/source/files/number.h"

enum { BLOCK_ROWS = 1 << 14, MAX_TITLE_LINES = 100 };

static const char separators[] = ",;\t| ";

static bool is_blank(const char *line) { return !line[strspn(line, ",;\t| \"")]; }

// A spreadsheet's error value also starts with '#', and its row must not vanish.
static bool is_comment(const char *line) {
  static const char *const errors[] = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
  line += strspn(line, " \t");
  if (*line != '#') return false;
  for (int i = 0; i < COUNT_OF(errors); i++)
    if (strncmp(line, errors[i], strlen(errors[i])) == 0) return false;
  return true;
}

// ---- The header ----

typedef struct {
  int64_t line;
  char separator;
  RfNames names;
  int n_found;   // of the wanted columns
  bool complete; // no required one is missing
  bool is_comment;
} Header;

static Header read_as_header(CsvReader *reader, const char *line, char separator, int n_wanted,
                             const WantedColumn *wanted) {
  // numpy.savetxt writes its header as a comment.
  const size_t start = is_comment(line) && separator != '\t' ? strspn(line, "# ") : 0;
  Header header = {.line = csv_line_number(reader), .separator = separator, .complete = true};
  header.is_comment = is_comment(line);
  header.names = csv_peek_fields(reader, start, separator);
  if (start == 0) header.names.items[0] += strspn(header.names.items[0], "# ");
  for (int i = 0; i < n_wanted; i++) {
    if (find_wanted(header.names, &wanted[i]) >= 0)
      header.n_found++;
    else if (wanted[i].required)
      header.complete = false;
  }
  if (header.n_found == 0) header.complete = false;
  return header;
}

static bool is_better(const Header *header, const Header *best) {
  if (header->complete != best->complete) return header->complete;
  if (header->n_found != best->n_found) return header->n_found > best->n_found;
  if (header->complete && header->line != best->line)
    return best->is_comment || best->separator == ' ';
  return header->separator != ' ' && header->names.count > best->names.count;
}

static RfNames copy_names(RfPool *pool, RfNames names) {
  RfNames copy = {0};
  for (int i = 0; i < names.count; i++)
    rf_add_name(pool, &copy, rf_text(pool, "%s", names.items[i]));
  return copy;
}

// A title may name a column by chance, so the search goes on until the rows begin.
static bool starts_the_rows(CsvReader *reader, const Header *best) {
  const RfNames fields = csv_peek_fields(reader, 0, best->separator);
  int n_numbers = 0;
  for (int i = 0; i < fields.count; i++) {
    double value = 0;
    Spelling spelling;
    n_numbers += parse_number(fields.items[i], TYPE_F64, &value, &spelling);
  }
  if (best->complete) return n_numbers >= best->n_found;
  return n_numbers > 1 && 2 * n_numbers > fields.count;
}

// The header is the line above the rows that names most of the wanted columns.
static Header find_header(RfPool *pool, CsvReader *reader, int n_wanted,
                          const WantedColumn *wanted) {
  Header best = {.separator = ','};
  int n_titles = 0;
  for (const char *line; n_titles < MAX_TITLE_LINES && (line = csv_next_line(reader));) {
    if (is_blank(line)) continue;
    for (const char *separator = separators; *separator; separator++) {
      const Header header = read_as_header(reader, line, *separator, n_wanted, wanted);
      if (!is_better(&header, &best)) continue;
      best = header;
      best.names = copy_names(pool, header.names);
    }
    if (is_comment(line)) continue;
    const bool is_header = best.n_found > 0 && best.line == csv_line_number(reader);
    if (!is_header && starts_the_rows(reader, &best)) break;
    n_titles++;
  }
  return best;
}

// ---- The rows ----

typedef struct {
  StoredColumn *column;
  RfValueType type;
  bool identifier, not_finite;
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

// Only empty fields may be left over, at the end of the row or of the header.
static void check_field_count(const Decoder *decoder, RfNames fields) {
  const RfNames names = decoder->header.names;
  const RfNames longer = fields.count > names.count ? fields : names;
  for (int i = min_i32(fields.count, names.count); i < longer.count; i++)
    if (*longer.items[i])
      rf_fail(RF_USAGE, "%s: %d field%s, but the header on line %lld has %d%s",
              current_place(decoder), fields.count, fields.count == 1 ? "" : "s",
              (long long)decoder->header.line, names.count,
              csv_line_was_ended(decoder->reader) ? "" : "; the file seems cut short");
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

static bool parse_field(const Target *target, const char *field, void *value, Spelling *spelling) {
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
    Spelling spelling;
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
    if (is_blank(line) || is_comment(line)) continue;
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
  decoder.header = find_header(scratch, decoder.reader, table->n_columns, wanted);
  if (decoder.header.names.count == 0)
    rf_fail(RF_USAGE, "%s: no header that names columns", table->file->path);
  table->names = copy_names(pool, decoder.header.names);

  const char *place =
      rf_text(scratch, "%s:%lld", table->file->path, (long long)decoder.header.line);
  for (int i = 0; i < table->n_columns; i++) {
    const int field = choose_column(scratch, table->names, &wanted[i], place);
    if (field < 0) continue;
    const char *name = rf_text(pool, "%s", decoder.header.names.items[field]);
    Target *target = APPEND(scratch, decoder.targets, decoder.n_targets);
    *target = new_target(scratch, &table->columns[i], name, wanted[i].type);
    target->field = field;
    target->identifier = wanted[i].identifier;
    target->not_finite = wanted[i].not_finite;
  }
  if (decoder.n_targets == 0) rf_fail(RF_USAGE, "%s: it names none of the table's columns", place);
  csv_skip_to(decoder.reader, decoder.header.line);
  decoder.lines = new_target(scratch, &table->lines, "line", TYPE_I64);
  decode_rows(&decoder);
  rf_pool_free(scratch);
}
