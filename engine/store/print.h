// Prints the rows of a statement. Text stays text: it never becomes a terminal's control sequence,
// a spreadsheet's formula or a web page's markup.
#pragma once

#include "engine/store/sql.h"

typedef enum { PRINT_TABLE, PRINT_CSV, PRINT_JSON } PrintFormat;

PrintFormat print_format(RfPool *pool, const char *name); // "table" (or NULL), "csv" or "json"

// Steps the statement to its end and returns the number of rows. JSON is an array of objects.
int64_t print_rows(RfPool *pool, FILE *to, sqlite3_stmt *statement, PrintFormat format);
// An indented table under a title, or nothing at all if there are no rows.
int64_t print_section(RfPool *pool, FILE *to, const char *title, sqlite3_stmt *statement);

void print_json_text(FILE *to, const char *string);
// One line, with control characters written as \n or \x1b.
const char *printable(RfPool *pool, const char *string);
