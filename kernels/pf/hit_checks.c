#include "kernels/pf/hit_checks.h"

#include "recoflow/team.h"

STEP void check_event(const HitCheckArgs *args, int32_t event) {
  const PfHits *hits = &args->hits;
  uint32_t *seen = args->seen + (int64_t)event * args->n_words;
  FOR_GROUP (word, 0, args->n_words) seen[word] = 0;
  group_sync();
  FOR_GROUP (row, hits->rows.offsets[event], hits->rows.offsets[event + 1]) {
    const uint32_t cell = (uint32_t)hits->cell[row], bit = 1u << cell % 32;
    if ((atomic_or_u32(&seen[cell / 32], bit) & bit) ||
        (double)hits->energy[row] > args->max_energy)
      atomic_min_i32(args->first_bad, row);
  }
}

GROUP_KERNEL(check_pf_hits, HitCheckArgs, check_event, 512)
