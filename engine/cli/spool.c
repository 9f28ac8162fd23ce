#include "engine/cli/spool.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/cli/progress.h"
#include "recoflow/fail.h"

enum { PATIENCE_SECONDS = 1, POLL_MS = 100 };

static FILE *real_output, *spool;
static double waited_s; // in all

static FILE *temporary_file(void) {
  const char *folder = getenv("TMPDIR");
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/recoflow-XXXXXX", folder && *folder ? folder : P_tmpdir);
  const int file = mkostemp(path, O_CLOEXEC);
  return file >= 0 && unlink(path) == 0 ? fdopen(file, "w+") : NULL;
}

static ssize_t write_or_spool(void *cookie, const char *bytes, size_t size) {
  (void)cookie;
  size_t done = 0;
  while (done < size && waited_s < PATIENCE_SECONDS) {
    struct pollfd output = {STDOUT_FILENO, POLLOUT, 0};
    const double before = clock_seconds();
    const int ready = poll(&output, 1, POLL_MS);
    waited_s += clock_seconds() - before;
    if (ready <= 0) continue;
    const ssize_t written =
        write(STDOUT_FILENO, bytes + done, size - done < PIPE_BUF ? size - done : PIPE_BUF);
    if (written < 0) return 0;
    done += (size_t)written;
  }
  if (done < size && !spool && !(spool = temporary_file())) return 0;
  return (ssize_t)(done < size ? done + fwrite(bytes + done, 1, size - done, spool) : done);
}

void spool_start(void) {
  struct stat status;
  if (fstat(STDOUT_FILENO, &status) != 0 || S_ISREG(status.st_mode)) return;
  FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_or_spool});
  if (!stream) rf_fail(RF_FAILED, "out of host memory");
  real_output = stdout;
  stdout = stream;
}

bool spool_finish(void) {
  if (!real_output) return true;
  const bool kept =
      fflush(stdout) == 0 && !ferror(stdout) && (!spool || fseek(spool, 0, SEEK_SET) == 0);
  fclose(stdout);
  stdout = real_output;
  if (!spool) return kept;
  char piece[BUFSIZ];
  for (size_t size; kept && !ferror(stdout) && (size = fread(piece, 1, sizeof piece, spool));)
    fwrite(piece, 1, size, stdout);
  return kept && !ferror(spool);
}
