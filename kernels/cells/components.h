// Connected components by union-find without locks, in global or shared memory:
//
//   parent[i] = i for every item                                 then a barrier or a new kernel
//   join_components(parent, a, b) for every link, in any order   then a barrier or a new kernel
//   label = component_of(parent, i)
//
// An item's parent is never above it and only falls, so a component's label is its lowest item,
// whatever the order of the threads.
#pragma once

#include "recoflow/portable.h"

// Other threads move the entry meanwhile. A stale value is still an ancestor.
STEP int32_t parent_of(const int32_t *parent, int32_t item) {
  return *(const volatile int32_t *)&parent[item];
}

// The root of an item's tree. It halves the path on the way, which keeps long chains cheap.
STEP int32_t component_of(int32_t *parent, int32_t item) {
  int32_t above = parent_of(parent, item);
  while (true) {
    const int32_t further = parent_of(parent, above);
    if (further == above) return above;
    atomic_min_i32(&parent[item], further);
    item = further;
    above = parent_of(parent, item);
  }
}

// Returns an item of the joined component at or near its root: the quickest `a` for a next link.
STEP int32_t join_components(int32_t *parent, int32_t a, int32_t b) {
  while (true) {
    a = component_of(parent, a);
    b = component_of(parent, b);
    const int32_t low = min_i32(a, b), high = max_i32(a, b);
    if (low == high || atomic_swap_if_i32(&parent[high], high, low) == high) return low;
  }
}
