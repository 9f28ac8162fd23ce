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

// The rough and the full test of one candidate, whose outer hit is `last`.
INLINE_STEP LinkCut test_link(const LinkArgs *args, bool on_arc, DoubletEnds inner, int32_t last) {
  const HitPoint *points = args->binned.point;
  const HitPoint start = points[inner.inner], middle = points[inner.outer], end = points[last];
  const int32_t layer = args->hits.layer[inner.outer];
  const float bound = args->cuts.bounds[layer], theta_cut = args->cuts.theta_cuts[layer];
  const float dca_cut = args->cuts.dca_cuts[args->hits.layer[inner.inner]];
  const bool nearly =
      on_arc ? may_be_aligned_on_arc(&args->cuts, bound, dca_cut, in_rz(start), in_rz(middle),
                                     in_rz(end))
             : may_be_aligned(triangle_of(in_rz(start), in_rz(middle), in_rz(end)), bound);
  if (!nearly) return LINK_ALIGNMENT;
  return first_failed_link_cut(&args->cuts, on_arc, theta_cut, dca_cut, start, middle, end);
}

FORMULA int32_t word_of(int32_t doublet) { return (int32_t)((uint32_t)doublet / MARKS_PER_WORD); }
FORMULA uint32_t bit_of(int32_t doublet) { return 1u << (uint32_t)doublet % MARKS_PER_WORD; }

STEP int32_t *linked_by_word(const LinkArgs *args) { return args->starts + args->hits.rows.count; }
STEP int32_t *links_by_word(const LinkArgs *args) { return linked_by_word(args) + args->n_words; }

// Whoever sets the mark first counts the doublet. `outer` is its outer hit.
STEP void mark_linked(const LinkArgs *args, int32_t doublet, int32_t outer) {
  const int32_t outer_row = args->binned.hit_row[outer];
  const uint32_t before = atomic_or_u32(&args->marks[word_of(doublet)].linked, bit_of(doublet));
  const int32_t is_new = !(before & bit_of(doublet));
  if (!AVOIDS_BRANCHES && !is_new) return;
  atomic_add_i32(&linked_by_word(args)[word_of(doublet)], is_new);
  atomic_add_i32(&args->starts[outer_row], is_new);
}

// Candidates are counted under the pair of their inner doublet, from this place on.
STEP int32_t cutflow_of(const LinkArgs *args, DoubletEnds inner) {
  return pair_of(&args->graph, args->hits.layer, inner) * (LINK_PASSED + 1);
}
