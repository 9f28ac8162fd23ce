// YAML as a tree whose every part knows where it was written. Values never change once built.
#pragma once

#include <stdint.h>

#include "recoflow/text.h"

typedef enum { VALUE_NULL, VALUE_SCALAR, VALUE_LIST, VALUE_MAP } ValueKind;

typedef struct Value Value;

typedef struct {
  const char *key; // NULL in a list
  const char *place;
  const Value *value;
} MapEntry;

struct Value {
  ValueKind kind;
  const char *place; // "FILE:LINE", or the option that gave it
  const char *text;
  bool quoted;
  bool lost_bang; // it began with '!', which YAML took for a tag
  int count;
  MapEntry *members;
  const Value *removed; // what a null took the place of in a merge
};

// `origin` begins every place; line numbers follow it if `numbered`.
const Value *parse_yaml(RfPool *pool, const char *yaml, const char *origin, bool numbered);
const Value *read_yaml_file(RfPool *pool, const char *path);
char *yaml_text(RfPool *pool, const Value *value);

Value *new_value(RfPool *pool, ValueKind kind, const char *place);
Value *new_scalar(RfPool *pool, const char *text, const char *place);
Value *new_string(RfPool *pool, const char *text); // stays text whatever it looks like
Value *map_of(RfPool *pool, const char *key, const Value *value); // with this one member
Value *copy_of(RfPool *pool, const Value *value); // of a map or a list, to be changed
void put_member(RfPool *pool, Value *map, const char *key, const Value *value); // adds or replaces
void add_item(RfPool *pool, Value *list, const Value *value);

// These take NULL for an absent map or list.
const MapEntry *find_member(const Value *map, const char *key);
const Value *member(const Value *map, const char *key); // NULL if absent or null
int count_of(const Value *value);

// Maps merge and all else is replaced. With `keeps_default`, a map that is merged over a lone value
// keeps that value under the key `default`.
const Value *merge_values(RfPool *pool, const Value *base, const Value *over, bool keeps_default);

// These fail with the value's place, `what` it is for, and the cause.
_Noreturn void reject_yaml(const Value *value, const char *what, const char *format, ...)
    PRINTF_LIKE(3);
const Value *expect_map(const Value *value, const char *what); // NULL passes
const Value *as_list(RfPool *pool, const Value *value);        // a lone value is a list of one
const char *expect_text(const Value *value, const char *what);
double expect_number(const Value *value, const char *what);
int64_t expect_integer(const Value *value, const char *what);
bool expect_bool(const Value *value, const char *what);
int expect_choice(RfPool *pool, const Value *value, const char *what, RfNames choices);
void expect_keys(RfPool *pool, const Value *map, const char *what, RfNames keys);
