// Text files, plain or gzipped, as lines and their fields.
#pragma once

#include "engine/source/files/file_cache.h"

typedef struct CsvReader CsvReader;

CsvReader *csv_open(RfPool *pool, const FileStamp *file);

// The next line without its ending (LF, CRLF or CR); NULL after the last.
const char *csv_next_line(CsvReader *reader);
// Starts again from the top, and makes this line the current one.
void csv_skip_to(CsvReader *reader, int64_t line);
int64_t csv_line_number(const CsvReader *reader);
bool csv_line_was_ended(const CsvReader *reader);

// The fields of the current line, without quotes and the spaces around them; valid until the next
// call. The separator ' ' stands for any run of spaces. A quoted field may take further lines.
RfNames csv_fields(CsvReader *reader, char separator);
// The same for the line from its character `start` on, but it neither reads on nor fails.
RfNames csv_peek_fields(CsvReader *reader, size_t start, char separator);
