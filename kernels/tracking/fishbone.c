#include "kernels/tracking/fishbone.h"

// A doublet as seen from its outer hit.
typedef struct {
  Vector step; // to the inner hit
  float length_squared;
  int32_t pair, inner_row, sensor;
  bool present;
} Bone;

// The doublets that end on one hit, in any order.
typedef struct {
  Vector hit;
  const int32_t *doublets;
  int32_t count;
} Spine;

typedef struct {
  bool killed;
  int32_t extra_row;
} Verdict;

STEP Bone bone_of(const FishboneArgs *args, const Spine *spine, int32_t doublet) {
  const Hits *hits = &args->hits;
  const int32_t row = args->linked.inner_row[doublet];
  const Vector step = {hits->x[row] - spine->hit.x, hits->y[row] - spine->hit.y,
                       hits->z[row] - spine->hit.z};
  const Bone bone = {step,
                     step.x * step.x + step.y * step.y + step.z * step.z,
                     args->linked.pair[doublet],
                     row,
                     hits->sensor[row],
                     !args->on_ntuplet || args->on_ntuplet[doublet]};
  return bone;
}

// Doublets are numbered by pair, then by inner hit.
FORMULA bool is_earlier(const Bone *a, const Bone *b) {
  return a->pair != b->pair ? a->pair < b->pair : a->inner_row < b->inner_row;
}

// The inner hits are on different modules, and the cosine of the angle between the doublets,
// squared, is at least min_cos2. The two versions round differently; in v11_2 `a` is the earlier.
FORMULA bool are_aligned(const FishboneArgs *args, const Bone *a, const Bone *b) {
  const float dot = a->step.x * b->step.x + a->step.y * b->step.y + a->step.z * b->step.z;
  const float least = args->rule == FISHBONE_V13
                          ? args->min_cos2 * (a->length_squared * b->length_squared)
                          : args->min_cos2 * a->length_squared * b->length_squared;
  return dot * dot >= least && a->present && b->present &&
         (a->pair != b->pair || a->sensor != b->sensor);
}

// Between layer pairs the longer doublet is killed. Within one pair the shorter is, and its inner
// hit is offered to the longer, which takes the offer farthest in z.
STEP Verdict judge_v13(const FishboneArgs *args, const Spine *spine, const Bone *own) {
  Verdict verdict = {false, -1};
  float farthest = -1;
  for (int32_t i = 0; i < spine->count; i++) {
    const Bone other = bone_of(args, spine, spine->doublets[i]);
    if (!are_aligned(args, own, &other)) continue;
    const bool longer = own->length_squared != other.length_squared
                            ? own->length_squared > other.length_squared
                            : is_earlier(&other, own);
    if (longer == (own->pair != other.pair)) {
      verdict.killed = true;
    } else if (longer) {
      const float dz = fabsf(args->hits.z[other.inner_row] - args->hits.z[own->inner_row]);
      if (dz > farthest || (dz == farthest && other.inner_row < verdict.extra_row))
        farthest = dz, verdict.extra_row = other.inner_row;
    }
  }
  return verdict;
}

// In v11_2 each doublet scans the later ones and kills the aligned ones, until it meets an aligned
// one that is shorter: that kills the scanner and ends its scan.
STEP bool ends_scan(const FishboneArgs *args, const Bone *scanner, const Bone *later) {
  return scanner->length_squared > later->length_squared && are_aligned(args, scanner, later);
}

STEP bool scan_reaches(const FishboneArgs *args, const Spine *spine, const Bone *scanner,
                       const Bone *target) {
  for (int32_t i = 0; i < spine->count; i++) {
    const Bone other = bone_of(args, spine, spine->doublets[i]);
    if (is_earlier(scanner, &other) && is_earlier(&other, target) &&
        ends_scan(args, scanner, &other))
      return false;
  }
  return true;
}

STEP Verdict judge_v11_2(const FishboneArgs *args, const Spine *spine, const Bone *own) {
  Verdict verdict = {false, -1};
  for (int32_t i = 0; i < spine->count && !verdict.killed; i++) {
    const Bone other = bone_of(args, spine, spine->doublets[i]);
    if (is_earlier(own, &other))
      verdict.killed = ends_scan(args, own, &other);
    else
      verdict.killed = are_aligned(args, &other, own) &&
                       !(other.length_squared > own->length_squared) &&
                       scan_reaches(args, spine, &other, own);
  }
  return verdict;
}

// Every doublet works out its own fate, so no order of threads can show.
STEP void judge_doublet(const FishboneArgs *args, int32_t doublet) {
  const Hits *hits = &args->hits;
  const int32_t row = args->linked.outer_row[doublet], first = args->arrival_starts[row];
  const int32_t count = args->arrival_starts[row + 1] - first;
  Verdict verdict = {false, -1};
  if (count > 1) {
    const Spine spine = {
        {hits->x[row], hits->y[row], hits->z[row]}, args->arrivals.doublet_row + first, count};
    const Bone own = bone_of(args, &spine, doublet);
    verdict = args->rule == FISHBONE_V13 ? judge_v13(args, &spine, &own)
                                         : judge_v11_2(args, &spine, &own);
  }
  args->killed[doublet] = verdict.killed;
  if (args->fishbone_row) args->fishbone_row[doublet] = verdict.extra_row;
  if (verdict.killed || (verdict.extra_row >= 0 && args->fishbone_row))
    atomic_add_i64(&args->counters[hits->event_row[row] * N_FISHBONE_COUNTERS +
                                   (verdict.killed ? KILLED_COUNTER : EXTRA_HITS_COUNTER)],
                   1);
}

ITEM_KERNEL(judge_doublets, FishboneArgs, judge_doublet)

STEP void mark_ntuplet_doublet(const FishboneArgs *args, int32_t entry) {
  const int32_t doublet = args->ntuplet_hits.doublet_row[entry];
  if (doublet >= 0) args->on_ntuplet[doublet] = 1;
}

ITEM_KERNEL(mark_ntuplet_doublets, FishboneArgs, mark_ntuplet_doublet)

STEP void mark_killed_ntuplet(const FishboneArgs *args, int32_t ntuplet) {
  const int32_t *doublets = args->ntuplet_hits.doublet_row + args->ntuplets.first_hit[ntuplet];
  bool killed = false;
  for (int32_t i = 0; i < args->ntuplets.n_hits[ntuplet]; i++)
    killed |= doublets[i] >= 0 && args->killed[doublets[i]];
  args->ntuplets.killed[ntuplet] = killed;
}

ITEM_KERNEL(mark_killed_ntuplets, FishboneArgs, mark_killed_ntuplet)
