#include "engine/source/files/survey.h"

#include "engine/source/files/memory_table.h"

void add_found_column(RfPool *pool, Survey *survey, const char *name, RfValueType type) {
  if (*name && *name != '/')
    *APPEND(pool, survey->columns, survey->count) = (FoundColumn){rf_text(pool, "%s", name), type};
}

RfValueType type_for_whole(RfValueType type, long double value) {
  if (value > (long double)INT64_MAX) return TYPE_U64;
  return type == TYPE_F64 && fabsl(value) >= 0x1p53L ? TYPE_I64 : type;
}

RfValueType type_for_values(Encoding encoding, void *raw, int64_t count) {
  RfValueType type = TYPE_F64;
  const RfValueType own = encoding.kind == KIND_UNSIGNED ? TYPE_U64 : TYPE_I64;
  for (int64_t row = 0; row < count && may_be_rounded(encoding); row++) {
    int64_t value = 0;
    convert_values(encoding, (int64_t *)raw + row, 1, own, &value);
    type =
        type_for_whole(type, own == TYPE_U64 ? (long double)(uint64_t)value : (long double)value);
  }
  return type;
}

static RfValueType type_in_memory(RfPool *pool, const MemoryTable *table,
                                  const MemoryColumn *from) {
  if (from->problem && !from->nulls_are_nan) return from->encoding.size ? TYPE_F64 : TYPE_OPAQUE;
  if (!may_be_rounded(from->encoding)) return TYPE_F64;
  const int64_t count = from->n_values < SURVEYED_ROWS ? from->n_values : SURVEYED_ROWS;
  int64_t *raw = NEW(pool, int64_t, count);
  read_raw(&(StoredTable){.file = &(FileStamp){.path = table->place}},
           &(StoredColumn){.encoding = from->encoding, .memory = from->values, from->on_gpu}, 0,
           count, raw);
  return type_for_values(from->encoding, raw, count);
}

void survey_memory_table(RfPool *pool, const MemoryTable *table, Survey *survey) {
  RfPool *scratch = rf_pool_new(pool);
  survey->place = rf_text(pool, "%s", table->place);
  for (int i = 0; i < table->names.count; i++)
    add_found_column(pool, survey, table->names.items[i],
                     type_in_memory(scratch, table, &table->columns[i]));
  rf_pool_free(scratch);
}
