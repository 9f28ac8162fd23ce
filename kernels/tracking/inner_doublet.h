// What the search for links and their listing share.
#pragma once

#include "kernels/tracking/links.h"
#include "kernels/tracking/matches.h"

// The inner doublet of a triplet, and its candidates: the doublets that start at its outer hit.
typedef struct {
  DoubletEnds ends;
  int32_t begin, end;
} InnerDoublet;

STEP InnerDoublet inner_doublet_at(const LinkArgs *args, int32_t doublet) {
  const DoubletEnds ends = args->doublets.ends[doublet];
  const InnerDoublet inner = {ends, args->doublet_starts[ends.outer],
                              args->doublet_starts[ends.outer + 1]};
  return inner;
}

STEP RadialPoint outer_point(const SearchedDoublets *doublets, int64_t row) {
  return load_outer_point(doublets->outer_point, doublets->rows.count, row);
}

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

FORMULA int32_t word_of(int32_t doublet) { return (int32_t)((uint32_t)doublet / MARKS_PER_WORD); }
FORMULA uint32_t bit_of(int32_t doublet) { return 1u << (uint32_t)doublet % MARKS_PER_WORD; }

STEP int32_t *linked_by_word(const LinkArgs *args) { return args->starts + args->hits.rows.count; }
STEP int32_t *links_by_word(const LinkArgs *args) { return linked_by_word(args) + args->n_words; }
