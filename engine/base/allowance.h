// How much of the machine this process may use: a container or a batch job may allow less than all.
#pragma once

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
