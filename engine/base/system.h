// The clock, small files and the program's own data.
#pragma once

#include "recoflow/text.h"

double seconds_now(void); // monotonic

bool is_folder(const char *path);
bool is_file(const char *path);
int64_t file_size(const char *path); // 0 if it is missing
bool same_file(const char *a, const char *b);
const char *absolute_path(RfPool *pool, const char *path); // as given, if it does not exist

// A whole file, with a NUL after it. Fails if it is missing or longer than max_bytes.
char *read_text_file(RfPool *pool, const char *path, size_t max_bytes);

void make_parent_folders(RfPool *pool, const char *path);

// The names, sorted and without the ending, of a folder's files that have this ending.
RfNames list_folder(RfPool *pool, const char *folder, const char *ending);

// Where a shipped file or folder such as "configs" or "results/queries" is, built or installed.
const char *shipped_path(RfPool *pool, const char *relative);
