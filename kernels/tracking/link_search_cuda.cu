// Marks the doublets that are linked, and notes the successors of each, as the loop in links.h
// does. One candidate in a hundred is aligned, so threads that took that loop would mostly wait for
// one another. Here a thread only compares its doublet's span of z0 with those of the candidates,
// eight at a time (z0_spans.h). The few that overlap queue up until the warp has a test for every
// thread.
#include "kernels/tracking/inner_doublet.h"
#include "recoflow/strips.h"

enum { HITS_PER_BLOCK = 128, SPAN_THREADS = 128 };

STEP void set_span(const LinkArgs *args, uint32_t doublet, Z0Span span) {
  pack_span(&args->spans[doublet / SPANS_PER_PACK], doublet % SPANS_PER_PACK, span);
}

// The pivots of some hits, and the spans of the doublets that start at them. A pack is read whole,
// so rows that may share one with a candidate get some span too.
static __global__ void __launch_bounds__(SPAN_THREADS)
    span_doublets_kernel(const __grid_constant__ LinkArgs args) {
  __shared__ Pivot pivots[HITS_PER_BLOCK];
  __shared__ int32_t starts[HITS_PER_BLOCK];
  __shared__ bool entered[HITS_PER_BLOCK];
  const int32_t first = (int32_t)blockIdx.x * HITS_PER_BLOCK;
  const int32_t n_hits = min_i32(HITS_PER_BLOCK, args.hits.rows.count - first);
  const int32_t begin = args.doublet_starts[first], end = args.doublet_starts[first + n_hits];
  bool any_entered = false;
  FOR_GROUP (i, 0, HITS_PER_BLOCK) {
    const int32_t hit = first + min_i32(i, n_hits - 1), layer = args.hits.layer[hit];
    starts[i] = i < n_hits ? args.doublet_starts[hit] : end;
    any_entered |= entered[i] = args.graph.entered[layer];
    if (entered[i] && i < n_hits)
      args.pivots[hit] = pivots[i] = pivot_at(in_rz(args.binned.point[hit]), args.kinks[layer]);
  }
  FOR_GROUP (i, 0, blockIdx.x == 0 ? SPANS_PER_PACK : 0)
    set_span(&args, (uint32_t)args.doublets.rows.count + i, {0, 0});
  if (!group_any(any_entered)) {
    FOR_GROUP (i, 0, min_i32(SPANS_PER_PACK, end - begin))
      set_span(&args, begin + i, {0, 0}), set_span(&args, end - 1 - i, {0, 0});
    return;
  }
  FOR_GROUP (doublet, begin, end) {
    const int32_t i = range_of(starts, HITS_PER_BLOCK, doublet);
    Z0Span span = {0, 0};
    if (entered[i])
      span = outer_z0_span(pivots[i], outer_point(&args.doublets, doublet), args.cuts.arc_length,
                           args.cuts.max_curvature, args.z0_bins_per_cm);
    set_span(&args, doublet, span);
  }
}

enum { SEARCH_WARPS = 8, SEARCH_THREADS = SEARCH_WARPS * 32, SHARE = 4 * 32, QUEUE = 2 * 32 };

struct ALIGNED(8) Couple {
  int32_t nth, candidate; // the nth doublet of the share
};

// A warp's doublets, which are whole words of marks: their successors so far, and the couples that
// wait for the full test.
struct Share {
  int32_t count[SHARE], first[SHARE], last[SHARE];
  Couple queue[QUEUE];
};

struct Search {
  const LinkArgs *args;
  bool on_arc;
  GroupSums *cutflow; // or NULL
  Share *share;
  int32_t first_doublet, n_queued;
};

STEP void count_outcome(const Search &search, DoubletEnds ends, LinkCut cut, int32_t count) {
  if (!search.cutflow) return;
  add_to_group_sum(search.cutflow, search.args->cutflow, cutflow_of(search.args, ends) + cut,
                   (uint32_t)count);
}

STEP void test_couple(const Search &search, Couple couple) {
  const LinkArgs *args = search.args;
  const int32_t doublet = search.first_doublet + couple.nth;
  const DoubletEnds ends = args->doublets.ends[doublet];
  const int32_t last_hit = args->doublets.ends[couple.candidate].outer;
  const LinkCut outcome = test_link(args, search.on_arc, ends, last_hit);
  count_outcome(search, ends, outcome, 1);
  if (outcome != LINK_PASSED) return;
  atomic_min_i32(&search.share->first[couple.nth], couple.candidate);
  atomic_max_i32(&search.share->last[couple.nth], couple.candidate);
  if (atomic_add_i32(&search.share->count[couple.nth], 1) == 0)
    mark_linked(args, doublet, ends.outer);
  mark_linked(args, couple.candidate, last_hit);
}

// Tests the last couples of the queue, one for each thread.
STEP void test_queued(Search &search) {
  const int32_t count = min_i32(search.n_queued, WARP_WIDTH);
  search.n_queued -= count;
  warp_sync();
  if (warp_lane() < count) test_couple(search, search.share->queue[search.n_queued + warp_lane()]);
  warp_sync();
}

// Bit k of `candidates` stands for the doublet first + k.
STEP void enqueue(Search &search, int32_t nth, int32_t first, uint32_t candidates) {
  while (const uint32_t lanes = __ballot_sync(WHOLE_WARP, candidates != 0)) {
    const int32_t place = search.n_queued + count_bits(lanes & ((1u << warp_lane()) - 1));
    if (candidates) search.share->queue[place] = Couple{nth, first + lowest_bit(candidates)};
    candidates &= candidates - 1;
    search.n_queued += count_bits(lanes);
    if (search.n_queued >= WARP_WIDTH) test_queued(search);
  }
}

// Of the 32 doublets from `first` on, which begins a pack, the candidates whose spans overlap.
STEP uint32_t overlapping_run(const LinkArgs *args, const InnerDoublet &inner, int32_t first,
                              Z0Span own) {
  const SpanPack *packs = args->spans + (uint32_t)first / SPANS_PER_PACK;
  const int32_t count = min_i32(inner.end - first, MATCH_RUN);
  uint32_t bits = 0;
  UNROLL for (int pack = 0; pack < MATCH_RUN / SPANS_PER_PACK; pack++) {
    if (pack * SPANS_PER_PACK >= count) break;
    bits |= overlapping_spans(packs[pack], own) << pack * SPANS_PER_PACK;
  }
  return LOW_BITS(bits, max_i32(count, 0)) & UINT32_MAX << max_i32(inner.begin - first, 0);
}

// A thread past the last doublet has no candidates, but takes part in the warp's tests.
STEP void search_from(Search &search, int32_t nth, DoubletEnds ends, bool exists) {
  const LinkArgs *args = search.args;
  const int32_t *starts = args->doublet_starts + ends.outer;
  const int32_t end = starts[1];
  const InnerDoublet inner = {ends, exists ? starts[0] : end, end};
  const Pivot pivot = args->pivots[ends.outer];
  const RadialPoint start = in_rz(args->binned.point[ends.inner]);
  const float dca_cut = search.on_arc ? args->cuts.dca_cuts[args->hits.layer[ends.inner]] : 0;
  const Z0Span own = inner_z0_span(pivot, start, search.on_arc, dca_cut, args->z0_bins_per_cm);
  int32_t apart = inner.end - inner.begin; // the candidates that the spans turn away
  int32_t first = apart ? inner.begin & -SPANS_PER_PACK : inner.end;
  do {
    const uint32_t candidates = overlapping_run(args, inner, first, own);
    apart -= count_bits(candidates);
    enqueue(search, nth, first, candidates);
    first += min_i32(inner.end - first, MATCH_RUN);
  } while (warp_any(first < inner.end));
  if (apart) count_outcome(search, ends, LINK_ALIGNMENT, apart);
}

// A thread for each doublet of a word of marks.
STEP void note_successors(const Search &search, int32_t nth) {
  const LinkArgs *args = search.args;
  const Share *share = search.share;
  const int32_t doublet = search.first_doublet + nth, count = share->count[nth];
  const uint32_t continued = __ballot_sync(WHOLE_WARP, count != 0);
  if (!continued) return;
  const int32_t through = warp_inclusive_sum(count);
  if (count)
    args->successors[doublet] = {count, share->first[nth], share->last[nth], through - count};
  if (warp_lane() < WARP_WIDTH - 1) return;
  args->marks[word_of(doublet)].continued = continued;
  links_by_word(args)[word_of(doublet)] = through;
}

STEP void search_share(Search search) {
  const SearchedDoublets *doublets = &search.args->doublets;
  const int32_t count = min_i32(SHARE, doublets->rows.count - search.first_doublet);
  const DoubletEnds *ends = doublets->ends + search.first_doublet;
  DoubletEnds next = ends[min_i32(warp_lane(), count - 1)];
  UNROLL for (int32_t base = 0; base < SHARE; base += WARP_WIDTH) {
    const int32_t nth = base + warp_lane();
    search.share->count[nth] = search.share->last[nth] = 0;
    search.share->first[nth] = INT32_MAX;
  }
  NO_UNROLL for (int32_t base = 0; base < count; base += WARP_WIDTH) {
    const int32_t nth = base + warp_lane();
    const DoubletEnds own = next;
    next = ends[min_i32(nth + WARP_WIDTH, count - 1)];
    search_from(search, nth, own, nth < count);
  }
  test_queued(search);
  UNROLL for (int32_t base = 0; base < SHARE; base += WARP_WIDTH) {
    note_successors(search, base + warp_lane());
  }
}

template <bool ON_ARC, bool COUNTS_CUTS>
static __global__ void __launch_bounds__(SEARCH_THREADS)
    mark_links_kernel(const __grid_constant__ LinkArgs args) {
  __shared__ Share shares[SEARCH_WARPS];
  __shared__ GroupSums cutflow;
  if (COUNTS_CUTS) clear_group_sums(&cutflow);
  // The shuffle tells the compiler that the warp stays together.
  const uint32_t warp = __shfl_sync(WHOLE_WARP, threadIdx.x / WARP_WIDTH, 0);
  const uint32_t first = (blockIdx.x * SEARCH_WARPS + warp) * SHARE;
  if (first < (uint32_t)args.doublets.rows.count)
    search_share({&args, ON_ARC, COUNTS_CUTS ? &cutflow : NULL, &shares[warp], (int32_t)first, 0});
  if (COUNTS_CUTS) post_group_sums(&cutflow, args.cutflow);
}

static KERNEL_SIGNATURE(mark_by_spans, LinkArgs) {
  span_doublets_kernel<<<blocks_for(args->hits.rows.count, HITS_PER_BLOCK), SPAN_THREADS, 0,
                         stream_of(on)>>>(*args);
  auto search = args->cutflow ? mark_links_kernel<false, true> : mark_links_kernel<false, false>;
  if (args->cuts.arc_length)
    search = args->cutflow ? mark_links_kernel<true, true> : mark_links_kernel<true, false>;
  search<<<blocks_for(count, SEARCH_WARPS * SHARE), SEARCH_THREADS, 0, stream_of(on)>>>(*args);
}

DRIVER_KERNEL(mark_links, LinkArgs, mark_by_spans)
