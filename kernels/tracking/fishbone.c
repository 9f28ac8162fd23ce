#include "kernels/tracking/fishbone.h"

#include "kernels/tracking/matches.h"

// A doublet as seen from its outer hit.
typedef struct {
  Vector step; // to the inner hit
  float length_squared;
  int32_t pair, inner_row, sensor;
  bool present;
} Bone;

// The arrivals at one hit, in any order.
typedef struct {
  int32_t begin, end;
} Spine;

typedef struct {
  bool killed;
  int32_t extra_row;
  float extra_dz;
} Verdict;

STEP Vector step_of(const FishboneArgs *args, int64_t arrival) {
  const Vector step = {args->arrivals.dx[arrival], args->arrivals.dy[arrival],
                       args->arrivals.dz[arrival]};
  return step;
}

STEP Bone bone_of(const FishboneArgs *args, int32_t arrival) {
  const int32_t doublet = args->arrivals.doublet_row[arrival],
                row = args->linked.inner_row[doublet];
  const Vector step = step_of(args, arrival);
  const Bone bone = {step, dot_product(step, step), args->linked.pair[doublet],
                     row,  args->hits.sensor[row],  !args->on_ntuplet || args->on_ntuplet[doublet]};
  return bone;
}

FORMULA bool may_be_parallel(Vector a, Vector b, float bound) {
  return dot_product(a, b) * dot_product(a, b) >= bound * dot_product(b, b);
}

// The other arrivals from `first` on, up to 32, that are aligned with one or within rounding of it.
STEP uint32_t nearly_parallel(const FishboneArgs *args, Spine spine, int32_t arrival,
                              int32_t first) {
  const Vector step = step_of(args, arrival);
  const float bound = (1 - 0x1p-20f) * args->min_cos2 * dot_product(step, step);
  const int32_t count = min_i32(MATCH_RUN, spine.end - first);
  uint32_t matches;
  FIND_MATCHES(matches, k, count, may_be_parallel(step, step_of(args, (int64_t)first + k), bound));
  return (uint32_t)(arrival - first) < MATCH_RUN ? matches & ~(1u << (arrival - first)) : matches;
}

// Doublets are numbered by pair, then by inner hit.
FORMULA bool is_earlier(const Bone *a, const Bone *b) {
  return a->pair != b->pair ? a->pair < b->pair : a->inner_row < b->inner_row;
}

// The inner hits are on different modules, and the cosine of the angle between the doublets,
// squared, is at least min_cos2. The two versions round differently; in v11_2 `a` is the earlier.
FORMULA bool are_aligned(const FishboneArgs *args, const Bone *a, const Bone *b) {
  const float product = dot_product(a->step, b->step);
  const float least = args->rule == FISHBONE_V13
                          ? args->min_cos2 * (a->length_squared * b->length_squared)
                          : args->min_cos2 * a->length_squared * b->length_squared;
  return product * product >= least && a->present && b->present &&
         (a->pair != b->pair || a->sensor != b->sensor);
}

// Whether the other's inner hit is further along the track than the own. A hit that is listed twice
// or split is not, and the fit divides by the path between hits. The track's tangent is its chord,
// turned by the angle under which the beam line sees that chord.
STEP bool adds_path(const FishboneArgs *args, const Bone *own, const Bone *other) {
  const float least_path = 1e-4f; // cm
  const float x = args->hits.x[own->inner_row], y = args->hits.y[own->inner_row];
  const Vector step = own->step;
  const float cosine = x * (x - step.x) + y * (y - step.y), sine = x * step.y - y * step.x;
  const Vector tangent = {step.y * sine - step.x * cosine, -step.x * sine - step.y * cosine, 0};
  const Vector offset = {other->step.x - step.x, other->step.y - step.y, 0};
  if (!args->extra_hits_advance) return offset.x != 0 || offset.y != 0;
  return dot_product(offset, tangent) > least_path * sqrtf(dot_product(tangent, tangent));
}

// Between layer pairs the longer doublet is killed. Within one pair the shorter is, and its inner
// hit is offered to the longer, which takes the offer farthest in z.
STEP void judge_v13(const FishboneArgs *args, const Bone *own, const Bone *other,
                    Verdict *verdict) {
  if (!are_aligned(args, own, other)) return;
  const bool longer = own->length_squared != other->length_squared
                          ? own->length_squared > other->length_squared
                          : is_earlier(other, own);
  if (longer == (own->pair != other->pair)) {
    verdict->killed = true;
  } else if (longer && adds_path(args, own, other)) {
    const float dz = fabsf(args->hits.z[other->inner_row] - args->hits.z[own->inner_row]);
    if (dz > verdict->extra_dz ||
        (dz == verdict->extra_dz && other->inner_row < verdict->extra_row))
      verdict->extra_dz = dz, verdict->extra_row = other->inner_row;
  }
}

// In v11_2 each doublet scans the later ones and kills the aligned ones, until it meets an aligned
// one that is shorter: that kills the scanner and ends its scan.
STEP bool ends_scan(const FishboneArgs *args, const Bone *scanner, const Bone *later) {
  return scanner->length_squared > later->length_squared && are_aligned(args, scanner, later);
}

STEP bool scan_reaches(const FishboneArgs *args, Spine spine, int32_t arrival, const Bone *scanner,
                       const Bone *target) {
  for (int32_t first = spine.begin; first < spine.end; first += MATCH_RUN) {
    uint32_t others = nearly_parallel(args, spine, arrival, first);
    FOR_BITS (bit, others) {
      const Bone other = bone_of(args, first + bit);
      if (is_earlier(scanner, &other) && is_earlier(&other, target) &&
          ends_scan(args, scanner, &other))
        return false;
    }
  }
  return true;
}

STEP bool is_killed_in_v11_2(const FishboneArgs *args, Spine spine, const Bone *own,
                             int32_t arrival) {
  const Bone other = bone_of(args, arrival);
  if (is_earlier(own, &other)) return ends_scan(args, own, &other);
  return !(other.length_squared > own->length_squared) && are_aligned(args, &other, own) &&
         scan_reaches(args, spine, arrival, &other, own);
}

// Every doublet works out its own fate, so no order of threads can show.
INLINE_STEP void judge_doublet(const FishboneArgs *args, int32_t arrival) {
  const FishboneHits *hits = &args->hits;
  const int32_t doublet = args->arrivals.doublet_row[arrival],
                row = args->linked.outer_row[doublet];
  const Spine spine = {args->arrival_starts[row], args->arrival_starts[row + 1]};
  Verdict verdict = {false, -1, -1};
  for (int32_t first = spine.begin; first < spine.end; first += MATCH_RUN) {
    uint32_t others = nearly_parallel(args, spine, arrival, first);
    if (!others) continue;
    const Bone own = bone_of(args, arrival);
    FOR_BITS (bit, others) {
      if (args->rule == FISHBONE_V13) {
        const Bone other = bone_of(args, first + bit);
        judge_v13(args, &own, &other, &verdict);
      } else if (!verdict.killed) {
        verdict.killed = is_killed_in_v11_2(args, spine, &own, first + bit);
      }
    }
  }
  args->judged.killed[doublet] = verdict.killed;
  if (args->judged.fishbone_row) args->judged.fishbone_row[doublet] = verdict.extra_row;
  if (verdict.killed || (verdict.extra_row >= 0 && args->judged.fishbone_row))
    atomic_count_i64(&args->counters[hits->event_row[row] * N_FISHBONE_COUNTERS +
                                     (verdict.killed ? KILLED_COUNTER : EXTRA_HITS_COUNTER)]);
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
    killed |= doublets[i] >= 0 && args->judged.killed[doublets[i]];
  args->judged_ntuplets.killed[ntuplet] = killed;
}

ITEM_KERNEL(mark_killed_ntuplets, FishboneArgs, mark_killed_ntuplet)
