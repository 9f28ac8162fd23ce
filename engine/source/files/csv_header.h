// Finds the names of a text table's columns and its separator, as people and programs write them.
#pragma once
#include "engine/source/files/csv.h"
#include "engine/source/files/stored_table.h"

typedef struct {
  int64_t line;   // 0 if the file has none, and its columns are known by their order
  char separator; // of the rows
  RfNames names;  // one for each field of a row
  RfNames lists;  // those that have several numbers in a field
  int n_found;    // of the wanted columns
  bool complete;  // no required one is missing
  bool is_comment;
} Header;

// Fails if there is none.
Header find_header(RfPool *pool, CsvReader *reader, const char *path, int n_wanted,
                   const WantedColumn *wanted);

// Whether a line is blank or a comment.
bool is_skipped(const char *line);
const char *csv_next_row(CsvReader *reader); // the next line that is neither, or NULL
