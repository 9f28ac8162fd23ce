#include "engine/config/params.h"

#include <float.h>
#include <stdlib.h>

typedef struct {
  RfPool *pool;
  const char *node;
  BoundParams bound;
} Binder;

typedef LIST_OF(void) AnyList;

// Where a value sits: its top-level parameter, and the path below that.
typedef struct {
  const char *name, *key;
  bool shared; // the user wrote it there, and not under the node
} Path;

static RfNames param_names(RfPool *pool, const RfParam *table) {
  RfNames names = {0};
  for (; table && table->name; table++) rf_add_name(pool, &names, table->name);
  return names;
}

const RfParam *find_param(const RfParam *table, const char *name) {
  for (; table && table->name; table++)
    if (rf_same_text(table->name, name)) return table;
  return NULL;
}

static Path below(const Binder *binder, Path path, const char *key) {
  return (Path){path.name, *path.key ? rf_text(binder->pool, "%s.%s", path.key, key) : key,
                path.shared};
}

static const char *path_text(const Binder *binder, Path path) {
  return rf_text(binder->pool, "%s.%s%s%s", path.shared ? "shared" : binder->node, path.name,
                 *path.key ? "." : "", path.key);
}

static void record_setting(Binder *binder, const RfParam *param, Path path, const char *as_text,
                           double number) {
  *APPEND(binder->pool, binder->bound.settings, binder->bound.n_settings) =
      (Setting){{binder->node, path.name, path.key, as_text, number, param->unit}, param, false};
}

static const RecordNames *find_records(const Binder *binder, const char *name, const Value *value,
                                       Path path) {
  for (const RecordNames *records = binder->bound.records; records; records = records->earlier)
    if (rf_same_text(records->param, name)) return records;
  reject_yaml(value, path_text(binder, path), "no node before this one has `%s`", name);
}

static size_t field_size(const RfParam *param) {
  static const size_t sizes[] = {
      [PARAM_BOOL] = sizeof(bool),        [PARAM_INT] = sizeof(int32_t),
      [PARAM_FLOAT] = sizeof(float),      [PARAM_DOUBLE] = sizeof(double),
      [PARAM_CHOICE] = sizeof(int32_t),   [PARAM_TEXT] = sizeof(char *),
      [PARAM_RECORDS] = sizeof(RfRecords)};
  return sizes[param->type];
}

static double number_in_range(const RfParam *param, const Value *value, const char *what) {
  const double number =
      param->type == PARAM_INT ? (double)expect_integer(value, what) : expect_number(value, what);
  const double widest = param->type == PARAM_INT     ? INT32_MAX
                        : param->type == PARAM_FLOAT ? (double)FLT_MAX
                                                     : DBL_MAX;
  const double min = has_range(param) ? param->min : -widest;
  const double max = has_range(param) ? param->max : widest;
  if (number < min || number > max || (isfinite(number) && fabs(number) > widest))
    reject_yaml(value, what, "%s is out of range: it must be from %.10g to %.10g%s%s", value->text,
                min, max, param->unit && *param->unit ? " " : "", param->unit ? param->unit : "");
  return number;
}

static void bind_field(Binder *binder, const RfParam *param, const Value *value, Path path,
                       void *field);

static const Value *default_of(const Binder *binder, const RfParam *param, const char *place,
                               Path path) {
  if (!param->fallback)
    rf_fail(RF_USAGE, "%s: %s must be given: %s", place, path_text(binder, path), param->meaning);
  return parse_yaml(binder->pool, param->fallback, place, false);
}

static void bind_record(Binder *binder, const RfParam *param, const MapEntry *record, Path path,
                        char *item) {
  if (param->plain) {
    bind_field(binder, param->fields, record->value, path, item + param->fields->offset);
    return;
  }
  const RfNames fields = param_names(binder->pool, param->fields);
  expect_keys(binder->pool, record->value, path_text(binder, path), fields);
  if (fields.count == 0) record_setting(binder, param, path, record->key, 0);
  for (int i = 0; i < fields.count; i++) {
    const RfParam *field = &param->fields[i];
    const Path inner = below(binder, path, field->name);
    const Value *value = member(record->value, field->name);
    bind_field(binder, field, value ? value : default_of(binder, field, record->place, inner),
               inner, item + field->offset);
  }
}

static void bind_records(Binder *binder, const RfParam *param, const Value *map, Path path,
                         RfRecords *records) {
  RfPool *pool = binder->pool;
  RecordNames *known = NEW(pool, RecordNames, 1);
  *known = (RecordNames){.param = param->name, .earlier = binder->bound.records};
  expect_map(map, path_text(binder, path));
  for (int i = 0; i < map->count; i++)
    rf_add_name(pool, map->members[i].value->kind == VALUE_NULL ? &known->removed : &known->names,
                map->members[i].key);
  binder->bound.records = known;
  const size_t size = param->fields ? param->fields->struct_size : 0;
  char *items = rf_pool_alloc(pool, (size_t)known->names.count, size);
  for (int i = 0; i < known->names.count; i++) {
    const MapEntry *record = find_member(map, known->names.items[i]);
    bind_record(binder, param, record, below(binder, path, record->key), items + (size_t)i * size);
  }
  *records = (RfRecords){known->names.count, known->names.items, items};
}

static void bind_one(Binder *binder, const RfParam *param, const Value *value, Path path,
                     void *field) {
  const char *what = path_text(binder, path), *as_text = NULL;
  double number = 0;
  switch (param->type) {
  case PARAM_BOOL:
    number = *(bool *)field = expect_bool(value, what);
    break;
  case PARAM_INT:
    number = *(int32_t *)field = (int32_t)number_in_range(param, value, what);
    break;
  case PARAM_FLOAT: // rounded once, from the digits
    number = number_in_range(param, value, what);
    *(float *)field = isinf(number) ? (float)number : strtof(value->text, NULL);
    break;
  case PARAM_DOUBLE:
    number = *(double *)field = number_in_range(param, value, what);
    break;
  case PARAM_CHOICE:
    *(int32_t *)field =
        expect_choice(binder->pool, value, what,
                      param->names_of ? find_records(binder, param->names_of, value, path)->names
                                      : rf_split_text(binder->pool, param->choices, " "));
    as_text = value->text;
    break;
  case PARAM_TEXT:
    if (value->lost_bang && !param->is_name) // or `! cut` would be its opposite
      reject_yaml(value, what, "YAML takes a leading '!' for a tag; in an expression, write `not`");
    as_text = *(const char **)field = expect_text(value, what);
    break;
  case PARAM_RECORDS:
    bind_records(binder, param, value, path, field);
    return;
  }
  record_setting(binder, param, path, as_text, number);
}

static void bind_one_or_list(Binder *binder, const RfParam *param, const Value *value, Path path,
                             void *field) {
  if (!param->list) {
    bind_one(binder, param, value, path, field);
    return;
  }
  if (value->kind == VALUE_MAP)
    reject_yaml(value, path_text(binder, path), "a list is replaced whole, as in [A, B]");
  const Value *list = as_list(binder->pool, value);
  char *items = rf_pool_alloc(binder->pool, (size_t)list->count, field_size(param));
  for (int i = 0; i < list->count; i++)
    bind_one(binder, param, list->members[i].value,
             below(binder, path, rf_text(binder->pool, "%d", i)),
             items + (size_t)i * field_size(param));
  if (list->count == 0) record_setting(binder, param, path, "[]", 0);
  memcpy(field, &(AnyList){list->count, items}, sizeof(AnyList));
}

static void bind_keyed(Binder *binder, const RfParam *param, const Value *value, Path path,
                       void **field) {
  RfPool *pool = binder->pool;
  const RecordNames *records = find_records(binder, param->keyed_by, value, path);
  const Value *by_name = value->kind == VALUE_MAP ? value : NULL;
  RfNames keys = rf_split_text(pool, "default", " ");
  for (int i = 0; i < records->names.count; i++) rf_add_name(pool, &keys, records->names.items[i]);
  for (int i = 0; i < records->removed.count; i++)
    rf_add_name(pool, &keys, records->removed.items[i]);
  expect_keys(pool, by_name, path_text(binder, path), keys);

  const size_t size = param->list ? sizeof(AnyList) : field_size(param);
  char *items = *field = rf_pool_alloc(pool, (size_t)records->names.count, size);
  for (int i = 0; i < records->names.count; i++) {
    const Path inner = below(binder, path, records->names.items[i]);
    const Value *one = by_name ? member(by_name, records->names.items[i]) : value;
    if (!one) one = member(by_name, "default");
    if (!one) one = default_of(binder, param, value->place, inner);
    bind_one_or_list(binder, param, one, inner, items + (size_t)i * size);
  }
}

static void bind_field(Binder *binder, const RfParam *param, const Value *value, Path path,
                       void *field) {
  if (param->keyed_by)
    bind_keyed(binder, param, value, path, field);
  else
    bind_one_or_list(binder, param, value, path, field);
}

BoundParams bind_params(RfPool *pool, const RfParam *table, size_t size, ParamSources sources) {
  Value *in_force = new_value(pool, VALUE_MAP, sources.place);
  Value *resolved = new_value(pool, VALUE_MAP, sources.place);
  char *values = rf_pool_alloc(pool, 1, size);
  Binder binder = {pool, sources.node, {values, in_force, resolved, sources.upstream, 0, NULL}};
  expect_keys(pool, sources.own, sources.node, param_names(pool, table));
  for (const RfParam *param = table; param && param->name; param++) {
    const Value *own = merge_values(pool, member(sources.of_copy, param->name),
                                    member(sources.own, param->name), param->keyed_by != NULL);
    const Path path = {param->name, "", !own && member(sources.shared, param->name)};
    const Value *value =
        merge_values(pool, member(sources.shared, param->name), own, param->keyed_by != NULL);
    const bool by_default = !value;
    if (by_default) value = default_of(&binder, param, sources.place, path);
    if (own || by_default) put_member(pool, resolved, param->name, by_default ? value : own);
    put_member(pool, in_force, param->name, value);
    bind_field(&binder, param, value, path, values + param->offset);
  }
  return binder.bound;
}
