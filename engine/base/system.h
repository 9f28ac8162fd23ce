// The clock, small files and the program's own data.
#pragma once

#include "recoflow/text.h"

double seconds_now(void); // monotonic

bool is_folder(const char *path);
bool is_file(const char *path);
int64_t file_size(const char *path); // 0 if it is missing
bool same_file(const char *a, const char *b);
const char *absolute_path(RfPool *pool, const char *path); // as given, if it does not exist
const char *parent_folder(RfPool *pool, const char *path);
const char *temporary_folder(void); // $TMPDIR, or the system's

// Both go on until they are done. The first returns less than `size` only at the file's end. After
// an error they return -1 and false, with errno.
int64_t read_at(int descriptor, int64_t offset, void *bytes, size_t size);
bool write_at(int descriptor, int64_t offset, const void *bytes, size_t size);

// A whole file, with a NUL after it. Fails if it is missing or longer than max_bytes.
char *read_text_file(RfPool *pool, const char *path, size_t max_bytes);

void make_parent_folders(RfPool *pool, const char *path);

// The names, sorted and without the ending, of a folder's files that have this ending.
RfNames list_folder(RfPool *pool, const char *folder, const char *ending);

// Where a shipped file or folder such as "configs" or "results/queries" is, built or installed.
const char *shipped_path(RfPool *pool, const char *relative);
