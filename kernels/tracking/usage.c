#include "kernels/tracking/usage.h"

#include "recoflow/team.h"

// Version 11_2 counts the hits of only those ntuplets that reach its last cleaner.
STEP void note_uses(const UsageArgs *args, int32_t ntuplet) {
  const UsingNtuplets *ntuplets = &args->ntuplets;
  const bool uses_hits =
      args->rule == SELECTION_V13 || ntuplets->failed_cut[ntuplet] > SELECTION_SHARED_DOUBLET;
  const int32_t first = ntuplets->first_hit[ntuplet];
  for (int32_t entry = first; entry < first + ntuplets->n_hits[ntuplet]; entry++) {
    const int32_t doublet = args->ntuplet_hits.doublet_row[entry];
    if (uses_hits) atomic_add_i32(&args->hit_uses[args->ntuplet_hits.hit_row[entry]], 1);
    if (doublet >= 0) atomic_add_i32(&args->doublet_uses[doublet], 1);
  }
}

// Version 11_2 calls a doublet used if it is on an ntuplet, version 13 if one of its hits is.
STEP int64_t count_used_doublets(const UsageArgs *args, int32_t event) {
  int64_t used = 0;
  if (args->rule == SELECTION_V11_2) {
    FOR_GROUP (doublet, args->linked.offsets[event], args->linked.offsets[event + 1])
      used += args->doublet_uses[doublet] > 0;
  } else {
    FOR_GROUP (doublet, args->doublets.rows.offsets[event],
               args->doublets.rows.offsets[event + 1]) {
      const DoubletEnds ends = args->doublets.ends[doublet];
      used += (args->hit_uses[args->binned.hit_row[ends.inner]] |
               args->hit_uses[args->binned.hit_row[ends.outer]]) > 0;
    }
  }
  return group_sum_i64(used);
}

FORMULA int32_t rows_of_event(Rows rows, int32_t event) {
  return rows.offsets[event + 1] - rows.offsets[event];
}

STEP void count_event_usage(const UsageArgs *args, int32_t event) {
  FOR_GROUP (ntuplet, args->ntuplets.rows.offsets[event], args->ntuplets.rows.offsets[event + 1])
    note_uses(args, ntuplet);
  group_sync();
  int64_t used = 0, shared = 0;
  FOR_GROUP (row, args->hits.offsets[event], args->hits.offsets[event + 1]) {
    used += args->hit_uses[row] > 0;
    shared += args->hit_uses[row] > 1;
  }
  used = group_sum_i64(used);
  shared = group_sum_i64(shared);
  const int64_t used_doublets = count_used_doublets(args, event);
  if (!group_leader()) return;
  int64_t *counters = args->counters + event * N_USAGE_COUNTERS;
  const int32_t n_doublets = rows_of_event(args->doublets.rows, event);
  counters[USED_HITS_COUNTER] = used;
  counters[SHARED_HITS_COUNTER] = shared;
  counters[UNLINKED_DOUBLETS_COUNTER] = n_doublets - rows_of_event(args->linked, event);
  counters[UNUSED_DOUBLETS_COUNTER] = n_doublets - used_doublets;
}

GROUP_KERNEL(count_usage, UsageArgs, count_event_usage, 1024)
