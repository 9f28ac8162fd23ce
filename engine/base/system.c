#include "engine/base/system.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

const char *absolute_path(Pool *pool, const char *path) {
  char resolved[PATH_MAX];
  return text(pool, "%s", realpath(path, resolved) ? resolved : path);
}

static void close_file(void *file) { fclose(file); }

char *read_text_file(Pool *pool, const char *path, size_t max_bytes) {
  Pool *scratch = pool_new(pool);
  FILE *file = fopen(path, "rb");
  if (!file) fail(STATUS_USAGE, "%s: %s", path, strerror(errno));
  pool_defer(scratch, close_file, file);
  char *bytes = pool_alloc(scratch, max_bytes + 1, 1);
  const size_t size = fread(bytes, 1, max_bytes + 1, file);
  if (ferror(file)) fail(STATUS_USAGE, "%s: %s", path, strerror(errno));
  if (size > max_bytes)
    fail(STATUS_USAGE, "%s: larger than the limit of %s", path, size_text(pool, (double)max_bytes));
  if (memchr(bytes, 0, size)) fail(STATUS_USAGE, "%s: not UTF-8 text; save it as UTF-8", path);
  char *content = pool_copy(pool, bytes, size + 1);
  pool_free(scratch);
  return content;
}

FILE *open_output(Pool *pool, const char *path) {
  if (!path || same_text(path, "-")) return stdout;
  FILE *file = fopen(path, "wb");
  if (!file) fail(STATUS_USAGE, "%s: cannot write: %s", path, strerror(errno));
  pool_defer(pool, close_file, file);
  return file;
}

void finish_output(FILE *file, const char *path) {
  if (fflush(file) != 0 || ferror(file))
    fail(STATUS_FAILED, "%s: cannot write: %s", file == stdout ? "standard output" : path,
         strerror(errno));
}

static void close_folder(void *folder) { closedir(folder); }

static int by_name(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Names list_folder(Pool *pool, const char *folder, const char *ending) {
  Pool *scratch = pool_new(pool);
  DIR *entries = opendir(folder);
  if (!entries) fail(STATUS_USAGE, "%s: %s", folder, strerror(errno));
  pool_defer(scratch, close_folder, entries);
  Names names = {0};
  for (const struct dirent *entry; (entry = readdir(entries));) {
    const char *name = entry->d_name;
    if (name[0] != '.' && ends_with(name, ending))
      add_name(pool, &names, text(pool, "%.*s", (int)(strlen(name) - strlen(ending)), name));
  }
  pool_free(scratch);
  if (names.count) qsort(names.items, (size_t)names.count, sizeof *names.items, by_name);
  return names;
}

// The build folder has a link `recoflow-data` to the source tree.
const char *shipped_path(Pool *pool, const char *relative) {
  // Unlike realpath, readlink still answers after a rebuild has replaced the running program.
  char program[PATH_MAX] = "";
  if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
    fail(STATUS_FAILED, "/proc/self/exe: %s", strerror(errno));
  const char *folder = dirname(program);
  const char *root = text(pool, "%s/recoflow-data", folder);
  if (!is_folder(root)) root = text(pool, "%s/../share/recoflow", folder);
  return absolute_path(pool, text(pool, "%s/%s", root, relative));
}
