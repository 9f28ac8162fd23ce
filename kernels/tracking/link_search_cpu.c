// Marks the doublets that are linked, and notes the successors of each. The candidates of a tile of
// doublets first take a rough test of alignment, in vectors; the few that are left, the full test.
#include "kernels/tracking/inner_doublet.h"
#include "kernels/tracking/triplet_batch.h"

enum { DOUBLETS_PER_TILE = 512 };

// A doublet's candidates from `first` on, up to 32, that are worth the full test.
INLINE_STEP uint32_t nearly_aligned(const LinkArgs *args, bool on_arc, const InnerDoublet *inner,
                                    int32_t first) {
  const RadialPoint start = in_rz(args->binned.point[inner->ends.inner]);
  const RadialPoint middle = in_rz(args->binned.point[inner->ends.outer]);
  const float bound = args->cuts.bounds[args->hits.layer[inner->ends.outer]];
  const int32_t count = min_i32(MATCH_RUN, inner->end - first);
  uint32_t matches;
  if (on_arc) {
    const float dca_cut = args->cuts.dca_cuts[args->hits.layer[inner->ends.inner]];
    FIND_MATCHES(matches, k, count,
                 may_be_aligned_on_arc(&args->cuts, bound, dca_cut, start, middle,
                                       outer_point(&args->doublets, (int64_t)first + k)));
    return matches;
  }
  FIND_MATCHES(
      matches, k, count,
      may_be_aligned(triangle_of(start, middle, outer_point(&args->doublets, (int64_t)first + k)),
                     bound));
  return matches;
}

// Puts a doublet's nearly aligned candidates from `first` on up for the full test. Once the batch
// has been tested, only the links are left of them.
INLINE_STEP void add_triplets(const LinkArgs *args, bool on_arc, const InnerDoublet *inner,
                              int32_t first, uint32_t *candidates, TripletBatch *batch) {
  const HitPoint *points = args->binned.point;
  uint32_t waiting = *candidates;
  FOR_BITS (bit, waiting) {
    const int32_t i = TRIPLETS_AT_ONCE > 1 ? batch->count : 0;
    set_batch_point(&batch->first, i, points[inner->ends.inner]);
    set_batch_point(&batch->middle, i, points[inner->ends.outer]);
    set_batch_point(&batch->last, i, points[args->doublets.ends[first + bit].outer]);
    batch->theta_cut[i] = args->cuts.theta_cuts[args->hits.layer[inner->ends.outer]];
    batch->dca_cut[i] = args->cuts.dca_cuts[args->hits.layer[inner->ends.inner]];
    batch->mask[i] = candidates;
    batch->bit[i] = 1u << bit;
    batch->cutflow[i] = args->cutflow ? args->cutflow + cutflow_of(args, inner->ends) : NULL;
    batch->count = i + 1;
    if (batch->count == TRIPLETS_AT_ONCE) test_triplets(&args->cuts, on_arc, batch);
  }
}

// For the few doublets with more than one run of candidates.
INLINE_STEP uint32_t later_links(const LinkArgs *args, bool on_arc, const InnerDoublet *inner,
                                 int32_t first) {
  uint32_t candidates = nearly_aligned(args, on_arc, inner, first);
  if (!candidates) return 0;
  TripletBatch batch;
  batch.count = 0;
  add_triplets(args, on_arc, inner, first, &candidates, &batch);
  test_triplets(&args->cuts, on_arc, &batch);
  return candidates;
}

// A doublet that may be continued, with what is left of its first run of candidates.
typedef struct ALIGNED(8) {
  int32_t doublet;
  uint32_t candidates;
} Prospect;

// The first run has had its full test.
INLINE_STEP void follow_prospect(const LinkArgs *args, bool on_arc, Prospect prospect) {
  const InnerDoublet inner = inner_doublet_at(args, prospect.doublet);
  Successors found = {0, 0, 0, 0};
  uint32_t links = prospect.candidates;
  for (int32_t first = inner.begin; first < inner.end; first += MATCH_RUN) {
    if (first > inner.begin) links = later_links(args, on_arc, &inner, first);
    FOR_BITS (bit, links) {
      found.last = first + bit;
      found.first = found.count++ ? found.first : found.last;
      mark_linked(args, found.last, args->doublets.ends[found.last].outer);
    }
  }
  if (!found.count) return;
  const int32_t word = word_of(prospect.doublet);
  found.offset = atomic_add_i32(&links_by_word(args)[word], found.count);
  args->successors[prospect.doublet] = found;
  atomic_or_u32(&args->marks[word].continued, bit_of(prospect.doublet));
  mark_linked(args, prospect.doublet, inner.ends.outer);
}

// Lists the doublets that have a nearly aligned candidate, or more than one run.
INLINE_STEP void find_prospects(const LinkArgs *args, bool on_arc, int32_t begin, int32_t end,
                                Prospect *prospects, int32_t *count) {
  FOR_GROUP (doublet, begin, end) {
    const InnerDoublet inner = inner_doublet_at(args, doublet);
    if (inner.begin == inner.end) continue;
    if (args->cutflow)
      args->cutflow[cutflow_of(args, inner.ends) + LINK_ALIGNMENT] += inner.end - inner.begin;
    const Prospect prospect = {doublet, nearly_aligned(args, on_arc, &inner, inner.begin)};
    GROUP_KEEP_IF((prospect.candidates != 0) | (inner.end - inner.begin > MATCH_RUN), prospects,
                  *count, prospect);
  }
}

// Prospects are few, so they are gathered before the full test.
INLINE_STEP void mark_links_of_tile(const LinkArgs *args, bool on_arc, int32_t tile) {
  Prospect prospects[DOUBLETS_PER_TILE + 1];
  int32_t n_prospects = 0;
  const int32_t begin = tile * DOUBLETS_PER_TILE;
  find_prospects(args, on_arc, begin,
                 begin + min_i32(DOUBLETS_PER_TILE, args->doublets.rows.count - begin), prospects,
                 &n_prospects);
  FOR_GROUP (i, 0, n_prospects) {
    const int32_t nth = lowest_bit(prospects[i].candidates | 1u << (MATCH_RUN - 1));
    prefetch(args->doublets.ends + inner_doublet_at(args, prospects[i].doublet).begin + nth);
  }
  TripletBatch batch;
  batch.count = 0;
  FOR_GROUP (i, 0, n_prospects) {
    const InnerDoublet inner = inner_doublet_at(args, prospects[i].doublet);
    add_triplets(args, on_arc, &inner, inner.begin, &prospects[i].candidates, &batch);
    prefetch(args->successors + prospects[i].doublet);
  }
  test_triplets(&args->cuts, on_arc, &batch);
  FOR_GROUP (i, 0, n_prospects) follow_prospect(args, on_arc, prospects[i]);
}

static KERNEL_SIGNATURE(mark_by_tiles, LinkArgs) {
  const LinkArgs copy = *args;
  const int32_t n_tiles = (count - 1) / DOUBLETS_PER_TILE + 1;
  for (int32_t i = 0; i < n_tiles; i++) {
    const int32_t tile = on->reversed ? n_tiles - 1 - i : i;
    if (copy.cuts.arc_length)
      mark_links_of_tile(&copy, true, tile);
    else
      mark_links_of_tile(&copy, false, tile);
  }
}

DRIVER_KERNEL(mark_links, LinkArgs, mark_by_tiles)
