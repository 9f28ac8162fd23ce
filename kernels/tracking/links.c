// Makes the lists of linked doublets, links and arrivals from the marks.
#include "kernels/tracking/inner_doublet.h"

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
  int64_t arrival_pairs = 0;
  FOR_GROUP (row, hits.offsets[event], hits.offsets[event + 1]) {
    const int64_t arrivals = args->starts[row + 1] - args->starts[row];
    arrival_pairs += arrivals * arrivals;
  }
  arrival_pairs = group_sum_i64(arrival_pairs);
  if (!group_leader()) return;
  atomic_add_i64(&args->totals->arrival_pairs, arrival_pairs);
  const int64_t links_through = links_before(args, doublets.offsets[event + 1]);
  args->counters[event * N_LINK_COUNTERS + LINKS_COUNTER] =
      links_through - links_before(args, doublets.offsets[event]);
  args->linked_offsets[event] = linked_before(args, doublets.offsets[event]);
  if (event < hits.n_events - 1) return;
  const int32_t n_linked = args->starts[hits.count];
  args->linked_offsets[hits.n_events] = n_linked;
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

// Few doublets have more than two successors. The others are among the linked doublets between the
// first and the last, which are tested again unless all that are left are needed.
STEP void list_successors(const LinkArgs *args, DoubletEnds ends, Successors successors,
                          int32_t *list) {
  const int32_t first = linked_before(args, successors.first);
  const int32_t last = linked_before(args, successors.last);
  list[successors.count - 1] = last;
  *list++ = first;
  for (int32_t row = first + 1, missing = successors.count - 2; missing > 0; row++)
    if (last - row == missing ||
        test_link(args, args->cuts.arc_length, ends,
                  args->doublets.ends[args->sources[row]].outer) == LINK_PASSED)
      *list++ = row, missing--;
}

STEP void put_arrival(const Arrivals *arrivals, int64_t place, float dx, float dy, float dz) {
  arrivals->dx[place] = dx;
  arrivals->dy[place] = dy;
  arrivals->dz[place] = dz;
}

INLINE_STEP void describe_linked_doublet(const LinkArgs *args, int32_t row) {
  const NewLinkedDoublets *linked = &args->linked;
  const int32_t doublet = args->sources[row];
  const int32_t later = args->sources[min_i32(row + 8, linked->rows.count - 1)];
  prefetch(args->doublets.ends + later);
  prefetch(args->successors + later);
  const DoubletEnds ends = args->doublets.ends[doublet];
  const HitPoint inner = args->binned.point[ends.inner], outer = args->binned.point[ends.outer];
  const int32_t inner_row = args->binned.hit_row[ends.inner];
  const int32_t outer_row = args->binned.hit_row[ends.outer];
  const int32_t pair = pair_of(&args->graph, args->hits.layer, ends);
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
  if (successors.count)
    list_successors(args, ends, successors, args->links.doublet_row + first_link);
}

ITEM_KERNEL(describe_linked, LinkArgs, describe_linked_doublet)
