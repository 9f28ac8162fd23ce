// Prints the rows of a table. Text stays text: it never becomes a terminal's control sequence,
// a spreadsheet's formula or a web page's markup.
#pragma once

#include "recoflow/text.h"

typedef enum { PRINT_TABLE, PRINT_CSV, PRINT_JSON } PrintFormat;

PrintFormat print_format(RfPool *pool, const char *name); // "table" (or NULL), "csv" or "json"

// JSON is an array of objects.
void print_rows(RfPool *pool, RfCursor *rows, PrintFormat format);
// For the eye, with no heading over the column `untitled`.
void print_marked(RfPool *pool, RfCursor *rows, const char *untitled);
// An indented table under a title, or nothing at all if there are no rows.
void print_section(RfPool *pool, RfCursor *rows, const char *title);
