#include "engine/base/system.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "install_paths.h"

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

int64_t file_size(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? status.st_size : 0;
}

bool same_file(const char *a, const char *b) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

const char *absolute_path(RfPool *pool, const char *path) {
  char resolved[PATH_MAX];
  return rf_text(pool, "%s", realpath(path, resolved) ? resolved : path);
}

static void close_file(void *file) { fclose(file); }

char *read_text_file(RfPool *pool, const char *path, size_t max_bytes) {
  RfPool *scratch = rf_pool_new(pool);
  FILE *file = fopen(path, "rb");
  if (!file) rf_fail(RF_USAGE, "%s: %s", path, strerror(errno));
  rf_pool_defer(scratch, close_file, file);
  char *bytes = rf_pool_alloc(scratch, max_bytes + 1, 1);
  const size_t size = fread(bytes, 1, max_bytes + 1, file);
  if (ferror(file)) rf_fail(RF_USAGE, "%s: %s", path, strerror(errno));
  if (size > max_bytes)
    rf_fail(RF_USAGE, "%s: larger than the limit of %s", path,
            rf_size_text(pool, (double)max_bytes));
  if (memchr(bytes, 0, size)) rf_fail(RF_USAGE, "%s: not UTF-8 text; save it as UTF-8", path);
  char *content = rf_pool_copy(pool, bytes, size + 1);
  rf_pool_free(scratch);
  return content;
}

int64_t read_at(int descriptor, int64_t offset, void *bytes, size_t size) {
  size_t done = 0;
  for (ssize_t more = -1; done < size && more != 0;) {
    more = pread(descriptor, (char *)bytes + done, size - done, offset + (int64_t)done);
    if (more < 0 && errno != EINTR) return -1;
    if (more > 0) done += (size_t)more;
  }
  return (int64_t)done;
}

bool write_at(int descriptor, int64_t offset, const void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t more =
        pwrite(descriptor, (const char *)bytes + done, size - done, offset + (int64_t)done);
    if (more < 0 && errno != EINTR) return false;
    if (more > 0) done += (size_t)more;
  }
  return true;
}

const char *temporary_folder(void) {
  const char *folder = getenv("TMPDIR");
  return folder && *folder ? folder : P_tmpdir;
}

const char *parent_folder(RfPool *pool, const char *path) {
  return dirname(rf_text(pool, "%s", path));
}

void make_parent_folders(RfPool *pool, const char *path) {
  for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
    const char *folder = rf_text(pool, "%.*s/", (int)(slash - path), path);
    if (!is_folder(folder) && mkdir(folder, 0777) != 0 && errno != EEXIST)
      rf_fail(RF_USAGE, "%s: cannot create the folder %s: %s", path, folder, strerror(errno));
  }
}

static void close_folder(void *folder) { closedir(folder); }

static int by_name(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

RfNames list_folder(RfPool *pool, const char *folder, const char *ending) {
  RfPool *scratch = rf_pool_new(pool);
  DIR *entries = opendir(folder);
  if (!entries) rf_fail(RF_USAGE, "%s: %s", folder, strerror(errno));
  rf_pool_defer(scratch, close_folder, entries);
  RfNames names = {0};
  for (const struct dirent *entry; (entry = readdir(entries));) {
    const char *name = entry->d_name;
    if (name[0] != '.' && rf_ends_with(name, ending))
      rf_add_name(pool, &names, rf_text(pool, "%.*s", (int)(strlen(name) - strlen(ending)), name));
  }
  rf_pool_free(scratch);
  if (names.count) qsort(names.items, (size_t)names.count, sizeof *names.items, by_name);
  return names;
}

// The loader noted the folder when it loaded the library, so a later chdir() does no harm.
static char *library_file(RfPool *pool, struct link_map *library) {
  char folder[PATH_MAX];
  if (dlinfo(library, RTLD_DI_ORIGIN, folder) != 0) rf_fail(RF_FAILED, "%s", dlerror());
  const char *name = basename(rf_text(pool, "%s", library->l_name));
  return rf_text(pool, "%s", absolute_path(pool, rf_text(pool, "%s/%s", folder, name)));
}

// Unlike realpath, readlink still answers after a rebuild has replaced the running program.
static char *program_file(RfPool *pool) {
  char *path = NEW(pool, char, PATH_MAX);
  if (readlink("/proc/self/exe", path, PATH_MAX - 1) < 0)
    rf_fail(RF_FAILED, "/proc/self/exe: %s", strerror(errno));
  return path;
}

// The build folder has a link `recoflow-data` to the source tree.
const char *shipped_path(RfPool *pool, const char *relative) {
  static const char from_library[] = LIBRARY_TO_SHIPPED;
  Dl_info symbol;
  struct link_map *holder = NULL; // of this code; it has no name if that is the program itself
  if (!dladdr1(from_library, &symbol, (void **)&holder, RTLD_DL_LINKMAP))
    rf_fail(RF_FAILED, "the loader does not know where the library is");
  const bool is_library = *holder->l_name;
  const char *folder = dirname(is_library ? library_file(pool, holder) : program_file(pool));
  const char *root = rf_text(pool, "%s/recoflow-data", folder);
  if (!is_folder(root))
    root = rf_text(pool, "%s/%s", folder, is_library ? from_library : "../share/recoflow");
  return absolute_path(pool, rf_text(pool, "%s/%s", root, relative));
}
