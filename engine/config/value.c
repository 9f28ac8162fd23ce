#include "engine/config/value.h"

#include <math.h>
#include <stdlib.h>

Value *new_value(RfPool *pool, ValueKind kind, const char *place) {
  Value *value = NEW(pool, Value, 1);
  *value = (Value){.kind = kind, .place = place};
  return value;
}

Value *new_scalar(RfPool *pool, const char *text, const char *place) {
  Value *value = new_value(pool, VALUE_SCALAR, place);
  value->text = text;
  return value;
}

Value *new_string(RfPool *pool, const char *text) {
  Value *value = new_scalar(pool, text, NULL);
  value->quoted = true;
  return value;
}

Value *copy_of(RfPool *pool, const Value *value) {
  Value *copy = new_value(pool, value->kind, value->place);
  for (int i = 0; i < value->count; i++)
    *APPEND(pool, copy->members, copy->count) = value->members[i];
  return copy;
}

int count_of(const Value *value) { return value ? value->count : 0; }

const MapEntry *find_member(const Value *map, const char *key) {
  for (int i = 0; map && i < map->count; i++)
    if (rf_same_text(map->members[i].key, key)) return &map->members[i];
  return NULL;
}

const Value *member(const Value *map, const char *key) {
  const MapEntry *found = find_member(map, key);
  return found && found->value->kind != VALUE_NULL ? found->value : NULL;
}

static void put_at(RfPool *pool, Value *map, MapEntry added) {
  MapEntry *slot = (MapEntry *)find_member(map, added.key);
  if (!slot) slot = APPEND(pool, map->members, map->count);
  *slot = added;
}

void put_member(RfPool *pool, Value *map, const char *key, const Value *value) {
  put_at(pool, map, (MapEntry){key, value->place, value});
}

Value *map_of(RfPool *pool, const char *key, const Value *value) {
  Value *map = new_value(pool, VALUE_MAP, value->place);
  put_member(pool, map, key, value);
  return map;
}

void add_item(RfPool *pool, Value *list, const Value *value) {
  *APPEND(pool, list->members, list->count) = (MapEntry){NULL, value->place, value};
}

static const Value *merge_maps(RfPool *pool, const Value *base, const Value *over, bool of_params) {
  Value *merged = copy_of(pool, base);
  merged->place = over->place;
  for (int i = 0; i < over->count; i++) {
    MapEntry added = over->members[i];
    const MapEntry *old = find_member(base, added.key);
    if (old && old->value->kind == VALUE_MAP && added.value->kind == VALUE_MAP)
      added.value = merge_maps(pool, old->value, added.value,
                               rf_has_word("shared params simulation", added.key));
    else if (old)
      added.value = merge_values(pool, old->value, added.value, of_params);
    put_at(pool, merged, added);
  }
  return merged;
}

const Value *merge_values(RfPool *pool, const Value *base, const Value *over, bool keeps_default) {
  if (!base || !over) return base ? base : over;
  if (over->kind == VALUE_NULL) {
    Value *null = new_value(pool, VALUE_NULL, over->place);
    null->removed = base->kind == VALUE_NULL ? base->removed : base;
    return null;
  }
  if (over->kind != VALUE_MAP) return over;
  if (base->kind == VALUE_MAP) return merge_maps(pool, base, over, false);
  if (base->kind == VALUE_NULL || !keeps_default) return over;
  return merge_maps(pool, map_of(pool, "default", base), over, false);
}

void reject_yaml(const Value *value, const char *what, const char *format, ...) {
  char cause[768];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  rf_fail(RF_USAGE, "%s: %s: %s", value->place, what, cause);
}

static _Noreturn void reject_kind(const Value *value, const char *what, const char *expected) {
  static const char *const kinds[] = {
      [VALUE_NULL] = "null", [VALUE_LIST] = "a list", [VALUE_MAP] = "a map"};
  if (value->kind == VALUE_SCALAR)
    reject_yaml(value, what, "expected %s, found '%.80s'", expected, value->text);
  reject_yaml(value, what, "expected %s, found %s", expected, kinds[value->kind]);
}

const Value *expect_map(const Value *value, const char *what) {
  if (value && value->kind != VALUE_MAP) reject_kind(value, what, "a map (name: value)");
  return value;
}

const Value *as_list(RfPool *pool, const Value *value) {
  if (!value || value->kind == VALUE_LIST) return value;
  Value *list = new_value(pool, VALUE_LIST, value->place);
  add_item(pool, list, value);
  return list;
}

const char *expect_text(const Value *value, const char *what) {
  if (value->kind != VALUE_SCALAR) reject_kind(value, what, "a single value");
  return value->text;
}

double expect_number(const Value *value, const char *what) {
  if (value->kind != VALUE_SCALAR) reject_kind(value, what, "a number");
  const char *digits = value->text;
  if (rf_has_word(".inf .Inf .INF", digits + (*digits == '-' || *digits == '+')))
    return *digits == '-' ? -HUGE_VAL : HUGE_VAL;
  char *end;
  const double number = strtod(digits, &end);
  if (end == digits || *end || isnan(number))
    reject_kind(value, what, *end == ',' ? "a number with a decimal point" : "a number");
  return number;
}

int64_t expect_integer(const Value *value, const char *what) {
  const double number = expect_number(value, what);
  if (number != floor(number) || fabs(number) >= 0x1p63) reject_kind(value, what, "a whole number");
  char *end;
  const int64_t exact = strtoll(value->text, &end, 10);
  return *end ? (int64_t)number : exact;
}

bool expect_bool(const Value *value, const char *what) {
  if (value->kind == VALUE_SCALAR) {
    if (rf_has_word("true True TRUE yes Yes YES on On ON 1", value->text)) return true;
    if (rf_has_word("false False FALSE no No NO off Off OFF 0", value->text)) return false;
  }
  reject_kind(value, what, "true or false");
}

int expect_choice(RfPool *pool, const Value *value, const char *what, RfNames choices) {
  const int choice = rf_find_name(choices, expect_text(value, what));
  if (choice < 0)
    reject_yaml(value, what, "unknown name '%.80s'; %s", value->text,
                rf_suggest(pool, value->text, choices));
  return choice;
}

void expect_keys(RfPool *pool, const Value *map, const char *what, RfNames keys) {
  for (int i = 0; i < count_of(expect_map(map, what)); i++) {
    const MapEntry *entry = &map->members[i];
    if (rf_find_name(keys, entry->key) < 0)
      rf_fail(RF_USAGE, "%s: %s: unknown key '%.80s'; %s", entry->place, what, entry->key,
              rf_suggest(pool, entry->key, keys));
  }
}
