#include "engine/tools/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "engine/base/system.h"

static void abandon(void *resource) {
  const OutputFile *file = resource;
  if (file->stream) fclose(file->stream);
  unlink(file->unfinished_path);
}

// An unfinished file is locked by its writer, so one that can be locked was left by a killed one.
static void clear_litter(RfPool *pool, const char *folder) {
  const RfNames stems = list_folder(pool, folder, ".unfinished");
  for (int i = 0; i < stems.count; i++) {
    if (fnmatch("*.@(csv|npz|parquet|root).+([0-9])", stems.items[i], FNM_EXTMATCH) != 0) continue;
    const char *path = rf_text(pool, "%s/%s.unfinished", folder, stems.items[i]);
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0) continue;
    if (flock(file, LOCK_EX | LOCK_NB) == 0) unlink(path);
    close(file);
  }
}

static _Noreturn void fail_to_write(const OutputFile *file, int status) {
  rf_fail(status, "%s: cannot write: %s", file->path, strerror(errno));
}

OutputFile *output_file_open(RfPool *pool, const char *path) {
  make_parent_folders(pool, path);
  clear_litter(pool, parent_folder(pool, path));
  OutputFile *file = NEW(pool, OutputFile, 1);
  *file = (OutputFile){rf_text(pool, "%s", path),
                       rf_text(pool, "%s.%d.unfinished", path, (int)getpid()), NULL};
  rf_pool_defer(pool, abandon, file);
  file->stream = fopen(file->unfinished_path, "wbe");
  if (!file->stream) fail_to_write(file, RF_USAGE);
  flock(fileno(file->stream), LOCK_EX);
  return file;
}

void check_written(const OutputFile *file) {
  if (ferror(file->stream)) fail_to_write(file, RF_FAILED);
}

void output_file_finish(OutputFile *file) {
  const int lock = fcntl(fileno(file->stream), F_DUPFD_CLOEXEC, 0); // held until it has its name
  const bool named = fclose(file->stream) == 0 && rename(file->unfinished_path, file->path) == 0;
  file->stream = NULL;
  close(lock);
  if (!named) fail_to_write(file, RF_FAILED);
}
