#include "kernels/tracking/doublets.h"

#include "kernels/team.h"
#include "kernels/tracking/matches.h"

// The binned rows of the bins within phi_cut of a hit: those up to the end of the turn, and those
// after it.
typedef struct {
  int32_t begin, end, wrapped_begin, wrapped_end;
} Window;

STEP DoubletHit binned_hit(const BinnedHits *binned, int64_t place) {
  const int32_t both = binned->iphi_and_size[place];
  const DoubletHit hit = {binned->r[place], binned->z[place], both, both >> 16};
  return hit;
}

STEP Window window_of(const DoubletArgs *args, int32_t event, const PairCuts *cuts, int32_t iphi) {
  const int32_t n_bins = args->n_bins;
  const int32_t *starts = args->bin_starts + (event * args->graph.n_layers + cuts->outer) * n_bins;
  const uint32_t low = (uint16_t)(iphi - cuts->phi_cut), high = low + 2 * (uint32_t)cuts->phi_cut;
  const int32_t first = (int32_t)(low * (uint32_t)n_bins / IPHI_TURN);
  const int32_t end = min_i32((int32_t)(high * (uint32_t)n_bins / IPHI_TURN) + 1, first + n_bins);
  Window window = {starts[first], starts[min_i32(end, n_bins)], 0, 0};
  if (end > n_bins) window.wrapped_begin = starts[0], window.wrapped_end = starts[end - n_bins];
  return window;
}

STEP InnerHit inner_hit_at(const DoubletArgs *args, const PairCuts *cuts, DoubletHit hit,
                           int32_t place) {
  const int32_t module =
      cuts->modules_per_ladder ? args->hits.module[args->binned.hit_row[place]] : 0;
  return as_inner_hit(cuts, hit, module);
}

FORMULA int32_t runs_in(int32_t begin, int32_t end) {
  return (int32_t)(((uint32_t)(end - begin) + MATCH_RUN - 1) / MATCH_RUN);
}

STEP void count_runs_of_hit(const DoubletArgs *args, int32_t place) {
  const LayerGraph *graph = &args->graph;
  const int32_t event = args->hits.event_row[place], layer = args->hits.layer[place];
  const DoubletHit hit = binned_hit(&args->binned, place);
  int32_t n_runs = 0;
  for (int32_t i = graph->leaving_starts[layer]; i < graph->leaving_starts[layer + 1]; i++) {
    const PairCuts *cuts = &graph->pairs[graph->leaving[i]];
    const Window window = window_of(args, event, cuts, hit.iphi);
    const int32_t in_window =
        runs_in(window.begin, window.end) + runs_in(window.wrapped_begin, window.wrapped_end);
    n_runs += inner_hit_at(args, cuts, hit, place).failures ? 0 : in_window;
  }
  args->run_starts[place] = n_runs;
  if (place == 0) *args->continuations = 0;
}

ITEM_KERNEL(count_candidate_runs, DoubletArgs, count_runs_of_hit)

STEP uint32_t test_run(const BinnedHits *binned, const PairCuts *cuts, const InnerHit *inner,
                       int64_t first, int32_t count) {
  uint32_t matches;
  if (cuts->predicts_size)
    FIND_MATCHES(matches, k, count,
                 !doublet_failures(cuts, true, inner, binned_hit(binned, first + k)));
  else
    FIND_MATCHES(matches, k, count,
                 !doublet_failures(cuts, false, inner, binned_hit(binned, first + k)));
  return matches;
}

STEP void test_candidates_of_hit(const DoubletArgs *args, int32_t place) {
  const LayerGraph *graph = &args->graph;
  const int32_t event = args->hits.event_row[place], layer = args->hits.layer[place];
  const DoubletHit hit = binned_hit(&args->binned, place);
  CandidateRun *next_run = args->runs + args->run_starts[place];
  int32_t n_doublets = 0;
  for (int32_t i = graph->leaving_starts[layer]; i < graph->leaving_starts[layer + 1]; i++) {
    const PairCuts cuts = graph->pairs[graph->leaving[i]];
    const InnerHit inner = inner_hit_at(args, &cuts, hit, place);
    if (inner.failures) continue;
    Window window = window_of(args, event, &cuts, hit.iphi);
    for (;; window.begin += MATCH_RUN) {
      if (window.begin >= window.end) {
        if (window.wrapped_begin == window.wrapped_end) break;
        window.begin = window.wrapped_begin;
        window.end = window.wrapped_begin = window.wrapped_end;
      }
      const int32_t count = min_i32(MATCH_RUN, window.end - window.begin);
      const CandidateRun run = {place, window.begin,
                                test_run(&args->binned, &cuts, &inner, window.begin, count),
                                n_doublets};
      *next_run++ = run;
      n_doublets += count_bits(run.matches);
    }
  }
  args->doublet_starts[place] = n_doublets;
}

ITEM_KERNEL(test_candidates, DoubletArgs, test_candidates_of_hit)

STEP int32_t first_doublet_of(const DoubletArgs *args, const CandidateRun *run) {
  return args->doublet_starts[run->inner] + run->earlier;
}

// The bits are first spread out in shared memory, so that neighbouring threads write neighbouring
// doublets.
STEP void list_tile(const DoubletArgs *args, int32_t tile) {
  GROUP_SHARED uint16_t origins[RUNS_PER_TILE * MATCH_RUN];
  const CandidateRun *runs = args->runs + (int64_t)tile * RUNS_PER_TILE;
  const int32_t n_runs = min_i32(RUNS_PER_TILE, args->n_runs - tile * RUNS_PER_TILE);
  const int32_t begin = first_doublet_of(args, runs);
  const int32_t end =
      first_doublet_of(args, &runs[n_runs - 1]) + count_bits(runs[n_runs - 1].matches);
  FOR_GROUP (i, 0, n_runs) {
    CandidateRun run = runs[i];
    int32_t next = first_doublet_of(args, &run) - begin;
    FOR_BITS (bit, run.matches) origins[next++] = (uint16_t)(i * MATCH_RUN + bit);
  }
  group_sync();
  int64_t continuations = 0;
  FOR_GROUP (doublet, begin, end) {
    const uint32_t origin = origins[doublet - begin];
    const CandidateRun *run = &runs[origin / MATCH_RUN];
    const DoubletEnds ends = {run->inner, run->first_outer + (int32_t)(origin % MATCH_RUN)};
    const RadialPoint point = {args->binned.r[ends.outer], args->binned.z[ends.outer]};
    continuations += args->doublet_starts[ends.outer + 1] - args->doublet_starts[ends.outer];
    args->doublets.ends[doublet] = ends;
    args->doublets.outer_point[doublet] = point;
  }
  continuations = group_sum_i64(continuations);
  if (group_leader()) atomic_add_i64(args->continuations, continuations);
}

GROUP_KERNEL(list_doublets, DoubletArgs, list_tile, RUNS_PER_TILE)

STEP void name_doublet(const DoubletArgs *args, int32_t doublet) {
  const Doublets *doublets = &args->doublets;
  const Hits *hits = &args->hits;
  const DoubletEnds ends = doublets->ends[doublet];
  if (doublets->pair) doublets->pair[doublet] = pair_of(&args->graph, hits, ends);
  if (doublets->inner) doublets->inner[doublet] = hits->hit[args->binned.hit_row[ends.inner]];
  if (doublets->outer) doublets->outer[doublet] = hits->hit[args->binned.hit_row[ends.outer]];
}

ITEM_KERNEL(name_doublets, DoubletArgs, name_doublet)

// Adds to passed[c] how many of these outer hits pass every cut up to and including c.
STEP void count_survivors(const BinnedHits *binned, const PairCuts *cuts, const InnerHit *inner,
                          int32_t begin, int32_t end, int64_t *passed) {
  const bool predicts_size = cuts->predicts_size;
  for (int64_t first = begin; first < end; first += MATCH_RUN) {
    const int32_t count = min_i32(MATCH_RUN, end - (int32_t)first);
    UNROLL for (int cut = DOUBLET_AZIMUTH; cut < DOUBLET_PASSED; cut++) {
      const uint32_t so_far = (2u << cut) - 1;
      uint32_t matches;
      FIND_MATCHES(
          matches, k, count,
          !(doublet_failures(cuts, predicts_size, inner, binned_hit(binned, first + k)) & so_far));
      passed[cut] += count_bits(matches);
    }
  }
}

// Hits outside the window fail the azimuth cut, so the counts are those of a search of all couples.
STEP void count_cuts_of_pair(const DoubletArgs *args, int32_t item) {
  const int32_t event = item / args->graph.n_pairs, pair = item % args->graph.n_pairs;
  const PairCuts cuts = args->graph.pairs[pair];
  if (!cuts.active) return;
  const int32_t *starts = args->layer_starts + event * args->graph.n_layers;
  const int64_t n_outer = starts[cuts.outer + 1] - starts[cuts.outer];
  int64_t passed[DOUBLET_PASSED] = {0};
  FOR_GROUP (place, starts[cuts.inner], starts[cuts.inner + 1]) {
    const InnerHit inner = inner_hit_at(args, &cuts, binned_hit(&args->binned, place), place);
    if (inner.failures & 1u << DOUBLET_Z_WINDOW) continue;
    passed[DOUBLET_Z_WINDOW] += n_outer;
    const Window window = window_of(args, event, &cuts, inner.hit.iphi);
    count_survivors(&args->binned, &cuts, &inner, window.begin, window.end, passed);
    count_survivors(&args->binned, &cuts, &inner, window.wrapped_begin, window.wrapped_end, passed);
  }
  int64_t *cutflow = args->cutflow + pair * (DOUBLET_PASSED + 1);
  int64_t tested = n_outer * (starts[cuts.inner + 1] - starts[cuts.inner]);
  UNROLL for (int cut = 0; cut < DOUBLET_PASSED; cut++) {
    const int64_t survivors = group_sum_i64(passed[cut]);
    if (group_leader()) atomic_add_i64(&cutflow[cut], tested - survivors);
    tested = survivors;
  }
  if (group_leader()) atomic_add_i64(&cutflow[DOUBLET_PASSED], tested);
}

GROUP_KERNEL(count_doublet_cuts, DoubletArgs, count_cuts_of_pair, 512)
