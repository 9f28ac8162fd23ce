#include "engine/source/files/csv_rows.h"

#include <stdlib.h>

#include "engine/base/hash.h"
#include "engine/source/files/number.h"

Decoder *decoder_new(RfPool *pool, const Decoder *model, CsvReader *reader) {
  Decoder *decoder = NEW(pool, Decoder, 1);
  *decoder = (Decoder){
      .pool = pool,
      .path = model->path,
      .header = model->header,
      .reader = reader,
      .n_targets = model->n_targets,
      .targets = rf_pool_copy(pool, model->targets, (size_t)model->n_targets * sizeof(Target)),
      .lines = NEW(pool, int64_t, CSV_BLOCK_ROWS)};
  for (Target *target = decoder->targets; target < decoder->targets + decoder->n_targets; target++)
    target->block = rf_pool_alloc(pool, CSV_BLOCK_ROWS, (size_t)target->column->encoding.size);
  return decoder;
}

static const char *current_place(const Decoder *decoder) {
  return rf_text(decoder->pool, "%s:%lld", decoder->path,
                 (long long)csv_line_number(decoder->reader));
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
  if (!spelling.like_groups || (spelling.mark == '.' && decoder->header->separator != ';'))
    decoder->mark_is_certain = true;
}

static bool is_rounded(const char *field, double value) {
  uint64_t whole = 0;
  return fabs(value) >= 0x1p53 &&
         parse_number(field + (*field == '-'), TYPE_U64, &whole, &(Spelling){0}) &&
         (long double)whole != (long double)fabs(value);
}

static _Noreturn void reject_field(const Decoder *decoder, const Target *target,
                                   const char *field) {
  const char *place = current_place(decoder), *name = decoder->header->names.items[target->field];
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
  if (target->wanted.as_found && is_rounded(field, real))
    rf_fail(RF_USAGE, "%s: column '%s' is %.60s, " ROUNDING_ADVICE, place, name, field);
  rf_fail(RF_USAGE, "%s: column '%s' is '%.60s', which is not %s", place, name, field,
          type_description(target->wanted.type));
}

static const char *count_advice(const Decoder *decoder, int n_fields) {
  if (!csv_line_was_ended(decoder->reader)) return "; the file seems cut short";
  if (decoder->n_rows == 0 && n_fields == decoder->header->names.count + 1)
    return "; if each row starts with its name, as R writes them, save with row.names = FALSE";
  return "";
}

static _Noreturn void reject_count(const Decoder *decoder, int n_fields) {
  const Header *header = decoder->header;
  const char *found = rf_text(decoder->pool, "%s: %d field%s", current_place(decoder), n_fields,
                              n_fields == 1 ? "" : "s");
  if (header->line == 0)
    rf_fail(RF_USAGE, "%s, but each line must have %d: %s", found, header->names.count,
            rf_join_names(decoder->pool, header->names, ", "));
  rf_fail(RF_USAGE, "%s, but the header on line %lld has %d%s", found, (long long)header->line,
          header->names.count, count_advice(decoder, n_fields));
}

// Only empty fields may be left over, at the end of the row or of the header.
static void check_field_count(const Decoder *decoder, RfNames fields) {
  const RfNames names = decoder->header->names;
  const RfNames longer = fields.count > names.count ? fields : names;
  for (int i = min_i32(fields.count, names.count); i < longer.count; i++)
    if (*longer.items[i]) reject_count(decoder, fields.count);
}

bool parse_not_finite(const char *field, RfValueType type, void *value) {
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

static bool parse_field(Target *target, const char *field, void *value, Spelling *spelling) {
  if (target->wanted.if_readable) {
    *(double *)value = any_value(field);
    return true;
  }
  if (parse_number(field, target->wanted.type, value, spelling))
    return !target->wanted.as_found || !is_rounded(field, *(double *)value);
  uint8_t truth = 0;
  if (target->wanted.as_found && parse_number(field, TYPE_U8, &truth, spelling)) {
    *(double *)value = truth;
    return true;
  }
  if (target->wanted.not_finite) return parse_not_finite(field, target->wanted.type, value);
  if (!target->wanted.identifier || !parse_number(field, TYPE_U64, value, spelling)) return false;
  target->is_unsigned = true;
  return true;
}

void decode_row(Decoder *decoder) {
  const RfNames fields = csv_fields(decoder->reader, decoder->header->separator);
  check_field_count(decoder, fields);
  const int64_t row = decoder->n_rows % CSV_BLOCK_ROWS;
  for (int i = 0; i < decoder->n_targets; i++) {
    Target *target = &decoder->targets[i];
    const char *field = target->field < fields.count ? fields.items[target->field] : "";
    Spelling spelling = {0};
    if (!parse_field(target, field, target->block + row * target->column->encoding.size, &spelling))
      reject_field(decoder, target, field);
    if (spelling.mark) note_mark(decoder, field, spelling);
  }
  decoder->lines[row] = csv_line_number(decoder->reader);
  decoder->n_rows++;
}

void check_mark(const Decoder *decoder) {
  if (decoder->mark && !decoder->mark_is_certain)
    rf_fail(
        RF_USAGE,
        "%s:%lld: the '%c' in '%s' may be a decimal mark or separate thousands; save the file with "
        "commas between fields, decimal points and no thousands separators",
        decoder->path, (long long)decoder->marked_line, decoder->mark, decoder->marked);
}
