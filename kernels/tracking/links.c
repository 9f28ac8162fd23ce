#include "kernels/tracking/links.h"

#include "kernels/team.h"
#include "kernels/tracking/matches.h"

// A doublet whose continuations are being tested.
typedef struct {
  HitPoint first, middle;
  float theta_cut, dca_cut, bound;
} Stem;

STEP Stem stem_of(const LinkArgs *args, DoubletEnds ends) {
  const float theta_cut = args->cuts.theta_cuts[args->hits.layer[ends.outer]];
  const Stem stem = {args->binned.point[ends.inner], args->binned.point[ends.outer], theta_cut,
                     args->cuts.dca_cuts[args->hits.layer[ends.inner]],
                     alignment_bound(args->cuts.align_pt, theta_cut)};
  return stem;
}

// The doublets from `first` on, up to 32 and before `end`, that are worth the full test.
STEP uint32_t nearly_aligned(const LinkArgs *args, const Stem *stem, int32_t first, int32_t end) {
  const RadialPoint *points = args->doublets.outer_point + first;
  const int32_t count = min_i32(MATCH_RUN, end - first);
  uint32_t matches;
  FIND_MATCHES(matches, k, count,
               may_be_aligned(triangle_of(stem->first, stem->middle, points[k]), stem->bound));
  return matches;
}

STEP LinkCut test_link(const LinkArgs *args, const Stem *stem, int32_t doublet) {
  return first_failed_cut_of_points(&args->cuts, stem->theta_cut, stem->dca_cut, stem->first,
                                    stem->middle,
                                    args->binned.point[args->doublets.ends[doublet].outer]);
}

FORMULA int32_t word_of(int32_t doublet) { return (int32_t)((uint32_t)doublet / MARKS_PER_WORD); }
FORMULA uint32_t bit_of(int32_t doublet) { return 1u << (uint32_t)doublet % MARKS_PER_WORD; }

STEP void mark_links_of_doublet(const LinkArgs *args, int32_t doublet) {
  const DoubletEnds ends = args->doublets.ends[doublet];
  const int32_t begin = args->doublet_starts[ends.outer];
  const int32_t end = args->doublet_starts[ends.outer + 1];
  if (begin == end) return;
  const Stem stem = stem_of(args, ends);
  Successors found = {0, 0};
  for (int32_t first = begin; first < end; first += MATCH_RUN) {
    uint32_t candidates = nearly_aligned(args, &stem, first, end);
    FOR_BITS (bit, candidates) {
      const int32_t next = first + bit;
      if (test_link(args, &stem, next) != LINK_PASSED) continue;
      atomic_or_u32(&args->marks[word_of(next)].continuing, bit_of(next));
      if (!found.count++) found.first = next;
    }
  }
  if (!found.count) return;
  atomic_or_u32(&args->marks[word_of(doublet)].continued, bit_of(doublet));
  args->successors[doublet] = found;
}

ITEM_KERNEL(mark_links, LinkArgs, mark_links_of_doublet)

STEP uint32_t linked_bits(const LinkArgs *args, int32_t word) {
  const LinkMarks marks = args->marks[word];
  return marks.continued | marks.continuing;
}

// The links of some of a word's doublets, saturated.
STEP int32_t links_of_bits(const LinkArgs *args, int32_t word, uint32_t bits) {
  int64_t sum = 0;
  bits &= args->marks[word].continued;
  FOR_BITS (bit, bits) sum += args->successors[word * MARKS_PER_WORD + bit].count;
  return sum < INT32_MAX ? (int32_t)sum : INT32_MAX;
}

STEP void count_word(const LinkArgs *args, int32_t word) {
  int32_t *by_word = args->starts + args->hits.rows.count;
  uint32_t linked = linked_bits(args, word);
  if (!linked) return;
  by_word[word] = count_bits(linked);
  by_word[args->n_words + word] = links_of_bits(args, word, linked);
  FOR_BITS (bit, linked) {
    const int32_t outer = args->doublets.ends[word * MARKS_PER_WORD + bit].outer;
    atomic_add_i32(&args->starts[args->binned.hit_row[outer]], 1);
  }
}

ITEM_KERNEL(count_marks, LinkArgs, count_word)

// How many linked doublets come before a doublet; the marks have room for one past the last.
STEP int32_t linked_before(const LinkArgs *args, int32_t doublet) {
  const int32_t *by_word = args->starts + args->hits.rows.count;
  const int32_t word = word_of(doublet);
  return by_word[word] - by_word[0] + count_bits(linked_bits(args, word) & (bit_of(doublet) - 1));
}

STEP int64_t links_before(const LinkArgs *args, int32_t doublet) {
  const int32_t *by_word = args->starts + args->hits.rows.count + args->n_words;
  const int32_t word = word_of(doublet);
  return (int64_t)by_word[word] - by_word[0] + links_of_bits(args, word, bit_of(doublet) - 1);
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
  uint32_t linked = linked_bits(args, word);
  int32_t row = linked_before(args, word * MARKS_PER_WORD);
  FOR_BITS (bit, linked) args->sources[row++] = word * MARKS_PER_WORD + bit;
}

ITEM_KERNEL(list_marked, LinkArgs, list_word)

// Most doublets have a single successor; only the others are searched again.
STEP void list_successors(const LinkArgs *args, DoubletEnds ends, Successors successors,
                          int32_t *list) {
  *list++ = linked_before(args, successors.first);
  if (successors.count == 1) return;
  const Stem stem = stem_of(args, ends);
  const int32_t end = args->doublet_starts[ends.outer + 1];
  for (int32_t first = successors.first + 1; first < end; first += MATCH_RUN) {
    uint32_t candidates = nearly_aligned(args, &stem, first, end);
    FOR_BITS (bit, candidates)
      if (test_link(args, &stem, first + bit) == LINK_PASSED)
        *list++ = linked_before(args, first + bit);
  }
}

STEP void describe_linked_doublet(const LinkArgs *args, int32_t row) {
  const LinkedDoublets *linked = &args->linked;
  const int32_t doublet = args->sources[row];
  const DoubletEnds ends = args->doublets.ends[doublet];
  const int32_t inner_row = args->binned.hit_row[ends.inner];
  const int32_t outer_row = args->binned.hit_row[ends.outer];
  const int32_t pair = pair_of(&args->graph, &args->hits, ends);
  const int32_t first_link = (int32_t)links_before(args, doublet);
  Successors successors = {0, 0};
  if (args->marks[word_of(doublet)].continued & bit_of(doublet))
    successors = args->successors[doublet];
  const int32_t arrival = args->starts[outer_row] + atomic_add_i32(&args->arrived[outer_row], 1);
  args->arrivals.doublet_row[arrival] = row;
  linked->pair[row] = pair;
  linked->inner_row[row] = inner_row;
  linked->outer_row[row] = outer_row;
  linked->first_link[row] = first_link;
  linked->n_links[row] = successors.count;
  if (linked->inner) linked->inner[row] = args->hits.hit[inner_row];
  if (linked->outer) linked->outer[row] = args->hits.hit[outer_row];
  if (successors.count)
    list_successors(args, ends, successors, args->links.doublet_row + first_link);
}

ITEM_KERNEL(describe_linked, LinkArgs, describe_linked_doublet)

STEP void count_cuts_of_doublet(const LinkArgs *args, DoubletEnds ends, int64_t *failed) {
  const int32_t end = args->doublet_starts[ends.outer + 1];
  const Stem stem = stem_of(args, ends);
  for (int32_t first = args->doublet_starts[ends.outer]; first < end; first += MATCH_RUN) {
    uint32_t candidates = nearly_aligned(args, &stem, first, end);
    failed[LINK_ALIGNMENT] += min_i32(MATCH_RUN, end - first) - count_bits(candidates);
    FOR_BITS (bit, candidates) {
      const int outcome = (int)test_link(args, &stem, first + bit);
      UNROLL for (int cut = 0; cut <= LINK_PASSED; cut++) failed[cut] += outcome == cut;
    }
  }
}

// Candidates are counted under the pair of their inner doublet.
STEP void count_cuts_of_pair(const LinkArgs *args, int32_t item) {
  const int32_t event = item / args->graph.n_pairs, pair = item % args->graph.n_pairs;
  const PairCuts *cuts = &args->graph.pairs[pair];
  if (!cuts->active) return;
  const int32_t *inner_hits = args->layer_starts + event * args->graph.n_layers + cuts->inner;
  int64_t failed[LINK_PASSED + 1] = {0};
  FOR_GROUP (doublet, args->doublet_starts[inner_hits[0]], args->doublet_starts[inner_hits[1]]) {
    const DoubletEnds ends = args->doublets.ends[doublet];
    if (args->hits.layer[ends.outer] == cuts->outer) count_cuts_of_doublet(args, ends, failed);
  }
  UNROLL for (int cut = 0; cut <= LINK_PASSED; cut++) {
    const int64_t sum = group_sum_i64(failed[cut]);
    if (group_leader()) atomic_add_i64(&args->cutflow[pair * (LINK_PASSED + 1) + cut], sum);
  }
}

GROUP_KERNEL(count_link_cuts, LinkArgs, count_cuts_of_pair, 512)
