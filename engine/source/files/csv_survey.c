#include "engine/source/files/csv_survey.h"

#include "engine/source/files/csv_rows.h"
#include "engine/source/files/number.h"

typedef struct {
  bool has_number, has_text, has_real;
  RfValueType whole;
} Seen;

static void look_at(Seen *seen, const char *field) {
  Spelling spelling;
  int64_t negative = 0;
  uint64_t positive = 0;
  double real = 0;
  if (parse_number(field, TYPE_U64, &positive, &spelling)) {
    seen->whole = type_for_whole(seen->whole, (long double)positive);
  } else if (parse_number(field, TYPE_I64, &negative, &spelling)) {
    seen->whole = type_for_whole(seen->whole, (long double)negative);
  } else if (parse_number(field, TYPE_F64, &real, &spelling)) {
    seen->has_real = true;
  } else {
    seen->has_text |= !parse_not_finite(field, TYPE_F64, &real);
    return;
  }
  seen->has_number = true;
}

// Without a name to look for, spaces are taken for separators only where there is no other.
static Header any_header(RfPool *pool, CsvReader *reader, const char *path) {
  const WantedColumn event = {.names = rf_split_text(pool, "event " EVENT_ALIASES, " ")};
  const Header header = find_header(pool, reader, path, 1, &event);
  if (header.names.count != 1 || !strchr(header.names.items[0], ' ')) return header;
  const WantedColumn word = {.names = rf_split_text(pool, header.names.items[0], " ")};
  csv_skip_to(reader, 0);
  return find_header(pool, reader, path, 1, &word);
}

void survey_csv_table(RfPool *pool, const StoredTable *table, Survey *survey) {
  RfPool *scratch = rf_pool_new(pool);
  CsvReader *reader = csv_open(scratch, table->cache, table->file);
  const Header header = any_header(scratch, reader, table->file->path);
  Seen *seen = NEW(scratch, Seen, header.names.count);
  for (int i = 0; i < header.names.count; i++) seen[i].whole = TYPE_F64;
  csv_skip_to(reader, header.line);
  for (int row = 0; row < SURVEYED_ROWS && csv_next_row(reader); row++) {
    const RfNames fields = csv_fields(reader, header.separator);
    for (int i = 0; i < fields.count && i < header.names.count; i++)
      look_at(&seen[i], fields.items[i]);
  }
  for (int i = 0; i < header.names.count; i++) {
    const char *name = header.names.items[i];
    const bool is_text =
        (seen[i].has_text && !seen[i].has_number) || rf_find_name(header.lists, name) >= 0;
    add_found_column(pool, survey, name,
                     is_text            ? TYPE_OPAQUE
                     : seen[i].has_real ? TYPE_F64
                                        : seen[i].whole);
  }
  rf_pool_free(scratch);
}
