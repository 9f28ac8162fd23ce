#include "engine/base/allowance.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "recoflow/text.h"

// "max", -1, 0 and nothing at all mean that there is no limit.
static double limit_in(const char *text) {
  const double value = text ? strtod(text, NULL) : 0;
  return value > 0 ? value : (double)INFINITY;
}

static double limit_in_file(const char *folder, const char *name, int word) {
  char path[2 * PATH_MAX], words[2][32] = {"", ""};
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "re");
  const bool read = file && fscanf(file, "%31s %31s", words[0], words[1]) > word;
  if (file) fclose(file);
  return limit_in(read ? words[word] : NULL);
}

// Each version of control groups has its own files. fmin() passes over the NaN of two missing ones.
static void narrow(Limits *limits, const char *folder) {
  limits->cores = fmin(limits->cores,
                       limit_in_file(folder, "cpu.max", 0) / limit_in_file(folder, "cpu.max", 1));
  limits->cores = fmin(limits->cores, limit_in_file(folder, "cpu.cfs_quota_us", 0) /
                                          limit_in_file(folder, "cpu.cfs_period_us", 0));
  static const char *const ceilings[] = {"memory.max", "memory.high", "memory.limit_in_bytes"};
  for (int i = 0; i < COUNT_OF(ceilings); i++)
    limits->bytes = fmin(limits->bytes, limit_in_file(folder, ceilings[i], 0));
}

// A line is ID:CONTROLLERS:PATH, with no controllers in version 2. A container may see only its own
// group, at the top of the mount, whatever the path says.
Limits cgroup_limits(const char *membership, const char *mount) {
  Limits limits = {INFINITY, INFINITY};
  FILE *groups = fopen(membership, "re");
  for (char line[PATH_MAX / 2], folder[PATH_MAX]; groups && fgets(line, sizeof line, groups);) {
    char *path = line;
    strsep(&path, ":");
    const char *controllers = strsep(&path, ":");
    if (!path) continue;
    for (char *end = path + strcspn(path, "\n"); end; end = strrchr(path, '/')) {
      *end = 0;
      snprintf(folder, sizeof folder, "%s/%s%s", mount, controllers, path);
      narrow(&limits, folder);
    }
  }
  if (groups) fclose(groups);
  return limits;
}

static Limits own_limits(void) { return cgroup_limits("/proc/self/cgroup", "/sys/fs/cgroup"); }

int usable_cores(void) {
  // Slurm's, Grid Engine's, and the one that HTCondor and PBS set.
  static const char *const variables[] = {"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NSLOTS",
                                          "OMP_NUM_THREADS"};
  cpu_set_t bound;
  double cores = sched_getaffinity(0, sizeof bound, &bound) == 0 ? CPU_COUNT(&bound) : 1;
  for (int i = 0; i < COUNT_OF(variables); i++) cores = fmin(cores, limit_in(getenv(variables[i])));
  return (int)fmax(1, ceil(fmin(cores, own_limits().cores)));
}

static double resource_limit(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 ? (double)limit.rlim_cur : (double)INFINITY;
}

size_t usable_memory(void) {
  const double slurm_mib = fmin(limit_in(getenv("SLURM_MEM_PER_NODE")),
                                limit_in(getenv("SLURM_MEM_PER_CPU")) * usable_cores());
  const double limits[] = {own_limits().bytes, resource_limit(RLIMIT_AS),
                           resource_limit(RLIMIT_DATA), slurm_mib * (1 << 20)};
  double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  for (int i = 0; i < COUNT_OF(limits); i++) bytes = fmin(bytes, limits[i]);
  return (size_t)bytes;
}
