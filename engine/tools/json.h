// Writes JSON as it comes. A `key` is NULL in an array, and for the outermost value.
#pragma once

#include "engine/store/sql.h"

typedef struct {
  FILE *to;
  bool follows;  // something came before it in this object or array
  bool new_line; // set it to begin the next value on a line of its own
} Json;

void json_open(Json *json, const char *key, char bracket); // '{' or '['
void json_close(Json *json, char bracket);

void json_text(Json *json, const char *key, const char *text);
void json_integer(Json *json, const char *key, int64_t number);
void json_names(Json *json, const char *key, RfNames names);
// A number in a format of the caller's, or a constant that is JSON already.
void json_literal(Json *json, const char *key, const char *format, ...) PRINTF_LIKE(3);
// An array with an object for each row; empty if `rows` is NULL.
void json_rows(RfPool *pool, Json *json, const char *key, sqlite3_stmt *rows);
