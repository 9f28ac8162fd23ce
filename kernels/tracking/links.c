#include "kernels/tracking/links.h"

#include "kernels/tracking/layout.h"

// A doublet, and those that start at its outer hit.
typedef struct {
  DoubletEnds ends;
  int32_t begin, end;
} Stem;

STEP Stem stem_at(const LinkArgs *args, int32_t doublet) {
  const DoubletEnds ends = args->doublets.ends[doublet];
  const Stem stem = {ends, args->doublet_starts[ends.outer], args->doublet_starts[ends.outer + 1]};
  return stem;
}

// The stem's candidates from `first` on, up to 32, that are worth the full test.
INLINE_STEP uint32_t nearly_aligned(const LinkArgs *args, const Stem *stem, int32_t first) {
  const RadialPoint inner = in_rz(args->binned.point[stem->ends.inner]);
  const RadialPoint middle = in_rz(args->binned.point[stem->ends.outer]);
  const float bound = args->cuts.bounds[args->hits.layer[stem->ends.outer]];
  const int32_t count = min_i32(MATCH_RUN, stem->end - first);
  uint32_t matches;
  FIND_MATCHES(
      matches, k, count,
      may_be_aligned(triangle_of(inner, middle, outer_point(&args->doublets, (int64_t)first + k)),
                     bound));
  return matches;
}

STEP LinkCut test_link(const LinkArgs *args, const Stem *stem, int32_t doublet) {
  const HitPoint *points = args->binned.point;
  const DoubletEnds ends = stem->ends;
  return first_failed_cut_of_points(
      &args->cuts, args->cuts.theta_cuts[args->hits.layer[ends.outer]],
      args->cuts.dca_cuts[args->hits.layer[ends.inner]], points[ends.inner], points[ends.outer],
      points[args->doublets.ends[doublet].outer]);
}

FORMULA int32_t word_of(int32_t doublet) { return (int32_t)((uint32_t)doublet / MARKS_PER_WORD); }
FORMULA uint32_t bit_of(int32_t doublet) { return 1u << (uint32_t)doublet % MARKS_PER_WORD; }

STEP int32_t *linked_by_word(const LinkArgs *args) { return args->starts + args->hits.rows.count; }
STEP int32_t *links_by_word(const LinkArgs *args) { return linked_by_word(args) + args->n_words; }

// Whoever sets the mark first counts the doublet.
STEP void mark_linked(const LinkArgs *args, int32_t doublet) {
  const int32_t outer_row = args->binned.hit_row[args->doublets.ends[doublet].outer];
  const uint32_t before = atomic_or_u32(&args->marks[word_of(doublet)].linked, bit_of(doublet));
  const int32_t is_new = !(before & bit_of(doublet));
  atomic_add_i32(&linked_by_word(args)[word_of(doublet)], is_new);
  atomic_add_i32(&args->starts[outer_row], is_new);
}

// Candidates are counted under the pair of their inner doublet. All are first taken to fail the
// alignment, and those that do not are moved on.
STEP int64_t *cutflow_of(const LinkArgs *args, const Stem *stem) {
  return args->cutflow +
         (int64_t)pair_of(&args->graph, &args->hits, stem->ends) * (LINK_PASSED + 1);
}

// Those of the nearly aligned candidates that pass the full test.
INLINE_STEP uint32_t links_among(const LinkArgs *args, const Stem *stem, int32_t first,
                                 uint32_t candidates) {
  uint32_t links = 0;
  FOR_BITS (bit, candidates) {
    const LinkCut outcome = test_link(args, stem, first + bit);
    links |= (uint32_t)(outcome == LINK_PASSED) << bit;
    if (!args->cutflow) continue;
    add_to_busy_sum(&cutflow_of(args, stem)[LINK_ALIGNMENT], -1);
    add_to_busy_sum(&cutflow_of(args, stem)[outcome], 1);
  }
  return links;
}

// A doublet that may be continued, with what is left of its first run of candidates.
typedef struct ALIGNED(8) {
  int32_t doublet;
  uint32_t candidates;
} Prospect;

// The first run has had its full test.
STEP void follow_prospect(const LinkArgs *args, Prospect prospect) {
  const Stem stem = stem_at(args, prospect.doublet);
  Successors found = {0, 0, 0, 0};
  uint32_t links = prospect.candidates;
  for (int32_t first = stem.begin; first < stem.end; first += MATCH_RUN) {
    if (first > stem.begin)
      links = links_among(args, &stem, first, nearly_aligned(args, &stem, first));
    FOR_BITS (bit, links) {
      found.last = first + bit;
      found.first = found.count++ ? found.first : found.last;
      mark_linked(args, found.last);
    }
  }
  if (!found.count) return;
  const int32_t word = word_of(prospect.doublet);
  found.offset = atomic_add_i32(&links_by_word(args)[word], found.count);
  args->successors[prospect.doublet] = found;
  atomic_or_u32(&args->marks[word].continued, bit_of(prospect.doublet));
  mark_linked(args, prospect.doublet);
}

// Of the doublets from `begin` on, those that have a nearly aligned candidate or more than one run.
INLINE_STEP void find_prospects(const LinkArgs *given, int32_t begin, bool counts_cuts,
                                Prospect *prospects, int32_t *count) {
  const LinkArgs args = *given; // a copy, which no store can change
  FOR_GROUP (doublet, begin, begin + min_i32(DOUBLETS_PER_TILE, args.doublets.rows.count - begin)) {
    const Stem stem = stem_at(&args, doublet);
    if (stem.begin == stem.end) continue;
    if (counts_cuts)
      add_to_busy_sum(&cutflow_of(&args, &stem)[LINK_ALIGNMENT], stem.end - stem.begin);
    const Prospect prospect = {doublet, nearly_aligned(&args, &stem, stem.begin)};
    const uint32_t later_runs = (uint32_t)(stem.end - stem.begin - 1) / MATCH_RUN;
    GROUP_KEEP_IF(prospect.candidates | later_runs, prospects, *count, prospect);
  }
}

// Prospects are few, so they are gathered before the full test.
STEP void mark_links_of_tile(const LinkArgs *args, int32_t tile) {
  GROUP_SHARED Prospect prospects[DOUBLETS_PER_TILE + 1];
  GROUP_SHARED int32_t n_prospects;
  if (group_leader()) n_prospects = 0;
  group_sync();
  if (args->cutflow)
    find_prospects(args, tile * DOUBLETS_PER_TILE, true, prospects, &n_prospects);
  else
    find_prospects(args, tile * DOUBLETS_PER_TILE, false, prospects, &n_prospects);
  group_sync();
  FOR_GROUP (i, 0, n_prospects * AVOIDS_BRANCHES) {
    const int32_t nth = lowest_bit(prospects[i].candidates | 1u << (MATCH_RUN - 1));
    prefetch(args->doublets.ends + stem_at(args, prospects[i].doublet).begin + nth);
  }
  // In a loop of their own, a CPU overlaps the roots and divisions of several tests.
  FOR_GROUP (i, 0, n_prospects) {
    const Stem stem = stem_at(args, prospects[i].doublet);
    prospects[i].candidates = links_among(args, &stem, stem.begin, prospects[i].candidates);
    prefetch(args->successors + prospects[i].doublet);
  }
  FOR_GROUP (i, 0, n_prospects) follow_prospect(args, prospects[i]);
}

GROUP_KERNEL(mark_links, LinkArgs, mark_links_of_tile, 128)

// How many linked doublets come before a doublet; the marks have room for one past the last.
STEP int32_t linked_before(const LinkArgs *args, int32_t doublet) {
  const int32_t word = word_of(doublet), *by_word = linked_by_word(args);
  return by_word[word] - by_word[0] + count_bits(args->marks[word].linked & (bit_of(doublet) - 1));
}

STEP int32_t links_before_word(const LinkArgs *args, int32_t word) {
  return links_by_word(args)[word] - links_by_word(args)[0];
}

STEP int64_t links_before(const LinkArgs *args, int32_t doublet) {
  const int32_t word = word_of(doublet);
  int64_t count = links_before_word(args, word);
  uint32_t continued = args->marks[word].continued & (bit_of(doublet) - 1);
  FOR_BITS (bit, continued) count += args->successors[word * MARKS_PER_WORD + bit].count;
  return count;
}

STEP void sum_up_event(const LinkArgs *args, int32_t event) {
  const Rows hits = args->hits.rows, doublets = args->doublets.rows;
  const int32_t n_layers = args->graph.n_layers;
  FOR_GROUP (layer, event * n_layers, (event + 1) * n_layers)
    args->linked_starts[layer] =
        linked_before(args, args->doublet_starts[args->layer_starts[layer]]);
  int64_t couples = 0;
  FOR_GROUP (row, hits.offsets[event], hits.offsets[event + 1]) {
    const int64_t arrivals = args->starts[row + 1] - args->starts[row];
    couples += arrivals * arrivals;
  }
  couples = group_sum_i64(couples);
  if (!group_leader()) return;
  atomic_add_i64(&args->totals->arrival_couples, couples);
  const int64_t links_through = links_before(args, doublets.offsets[event + 1]);
  args->counters[event * N_LINK_COUNTERS + LINKS_COUNTER] =
      links_through - links_before(args, doublets.offsets[event]);
  args->linked_offsets[event] = linked_before(args, doublets.offsets[event]);
  if (event < hits.n_events - 1) return;
  const int32_t n_linked = args->starts[hits.count];
  args->linked_offsets[hits.n_events] = args->linked_starts[hits.n_events * n_layers] = n_linked;
  args->totals->n_linked = n_linked;
  args->totals->n_links = (int32_t)links_through;
  args->totals->n_counted = args->starts[hits.count + 2 * args->n_words];
}

GROUP_KERNEL(sum_up_links, LinkArgs, sum_up_event, 1024)

STEP void list_word(const LinkArgs *args, int32_t word) {
  uint32_t linked = args->marks[word].linked;
  int32_t row = linked_before(args, word * MARKS_PER_WORD);
  FOR_BITS (bit, linked) args->sources[row++] = word * MARKS_PER_WORD + bit;
}

ITEM_KERNEL(list_marked, LinkArgs, list_word)

// Few doublets have more than two successors; only those are searched again.
STEP void list_successors(const LinkArgs *args, Stem stem, Successors successors, int32_t *list) {
  list[successors.count - 1] = linked_before(args, successors.last);
  *list++ = linked_before(args, successors.first);
  if (successors.count <= 2) return;
  stem.end = successors.last;
  for (int32_t first = successors.first + 1; first < stem.end; first += MATCH_RUN) {
    uint32_t candidates = nearly_aligned(args, &stem, first);
    FOR_BITS (bit, candidates)
      if (test_link(args, &stem, first + bit) == LINK_PASSED)
        *list++ = linked_before(args, first + bit);
  }
}

STEP void put_arrival(const DoubletList *arrivals, int64_t place, float dx, float dy, float dz) {
  arrivals->dx[place] = dx;
  arrivals->dy[place] = dy;
  arrivals->dz[place] = dz;
}

INLINE_STEP void describe_linked_doublet(const LinkArgs *args, int32_t row) {
  const LinkedDoublets *linked = &args->linked;
  const int32_t doublet = args->sources[row];
  const int32_t later = args->sources[min_i32(row + 8, linked->rows.count - 1)];
  prefetch(args->doublets.ends + later);
  prefetch(args->successors + later);
  const DoubletEnds ends = args->doublets.ends[doublet];
  const HitPoint inner = args->binned.point[ends.inner], outer = args->binned.point[ends.outer];
  const int32_t inner_row = args->binned.hit_row[ends.inner];
  const int32_t outer_row = args->binned.hit_row[ends.outer];
  const int32_t pair = pair_of(&args->graph, &args->hits, ends);
  Successors successors = {0, 0, 0, 0};
  if (args->marks[word_of(doublet)].continued & bit_of(doublet))
    successors = args->successors[doublet];
  const int32_t first_link = links_before_word(args, word_of(doublet)) + successors.offset;
  const int32_t arrival = args->starts[outer_row] + atomic_add_i32(&args->arrived[outer_row], 1);
  args->arrivals.doublet_row[arrival] = row;
  put_arrival(&args->arrivals, arrival, inner.x - outer.x, inner.y - outer.y, inner.z - outer.z);
  for (int i = 0; row == 0 && i < MATCH_PADDING; i++)
    put_arrival(&args->arrivals, (int64_t)linked->rows.count + i, 0, 0, 0);
  linked->pair[row] = pair;
  linked->inner_row[row] = inner_row;
  linked->outer_row[row] = outer_row;
  linked->first_link[row] = first_link;
  linked->n_links[row] = successors.count;
  if (linked->inner) linked->inner[row] = args->hits.hit[inner_row];
  if (linked->outer) linked->outer[row] = args->hits.hit[outer_row];
  const Stem stem = {ends, 0, 0};
  if (successors.count)
    list_successors(args, stem, successors, args->links.doublet_row + first_link);
}

ITEM_KERNEL(describe_linked, LinkArgs, describe_linked_doublet)
