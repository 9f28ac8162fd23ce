// How much of the machine this process may use: a container or a batch job may allow less than all.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// The least of the cores that it is bound to, its control groups' quotas, and what a batch system
// says in the environment.
int usable_cores(void);
// The least of the physical memory, its control groups' limits, `ulimit` and Slurm's allocation.
size_t usable_memory(void);

typedef struct {
  double cores, bytes; // infinite where there is no limit
} Limits;

// Of the groups that `membership` lists, as /proc/self/cgroup does, and of all above them.
Limits cgroup_limits(const char *membership, const char *mount);

// Whether this build has code with AVX2, and the processor can run it.
static inline bool has_avx2(void) {
#ifdef HAVE_AVX2
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#else
  return false;
#endif
}
