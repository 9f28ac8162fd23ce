#include "kernels/tracking/doublets.h"

// The binned rows of the bins within phi_cut of a hit: those up to the end of the turn, and those
// after it.
typedef struct {
  int32_t begin, end, wrapped_begin, wrapped_end;
} Window;

// `layer` counts through the batch, as in layer_starts.
STEP const int32_t *bins_of(const DoubletArgs *args, int32_t layer) {
  return args->bin_starts + (int64_t)layer * args->n_bins;
}

STEP Window window_of(const int32_t *starts, int32_t n_bins, int32_t phi_cut, uint32_t angle) {
  const uint32_t low = (uint16_t)(angle / ANGLE_PER_IPHI - (uint32_t)phi_cut);
  const uint32_t high = low + 2 * (uint32_t)phi_cut;
  const int32_t first = (int32_t)(low * (uint32_t)n_bins / IPHI_TURN);
  const int32_t end = min_i32((int32_t)(high * (uint32_t)n_bins / IPHI_TURN) + 1, first + n_bins);
  Window window = {starts[first], starts[min_i32(end, n_bins)], 0, 0};
  if (end > n_bins) window.wrapped_begin = starts[0], window.wrapped_end = starts[end - n_bins];
  return window;
}

STEP InnerHit inner_hit_at(const DoubletArgs *args, const PairCuts *cuts, int32_t place) {
  const int32_t number =
      cuts->modules_per_ladder ? args->hits.module[args->binned.hit_row[place]] : 0;
  return as_inner_hit(cuts, searched_hit(&args->binned, place), number);
}

// A team takes a tile of consecutive binned hits, which may span layers, through one layer pair
// at a time. Neighbours in a tile are neighbours in azimuth, so they read the same candidates.
typedef struct {
  int32_t first, end;
  int32_t layer, last_layer; // through the batch
  int32_t next;              // in the graph's list of leaving pairs; -1 before the layer's first
  // The present pair, and the tile's hits in its inner layer, counted from `first`.
  PairCuts cuts;
  const int32_t *outer_bins;
  int32_t inner_begin, inner_end;
} Tile;

STEP int32_t layer_at(const DoubletArgs *args, int32_t place) {
  return args->hits.event_row[place] * args->graph.n_layers + args->hits.layer[place];
}

STEP Tile tile_at(const DoubletArgs *args, int32_t number) {
  Tile tile;
  tile.first = number * HITS_PER_TILE;
  tile.end = tile.first + min_i32(HITS_PER_TILE, args->hits.rows.count - tile.first);
  tile.layer = layer_at(args, tile.first);
  tile.last_layer = layer_at(args, tile.end - 1);
  tile.next = -1;
  return tile;
}

STEP bool next_pair(const DoubletArgs *args, Tile *tile) {
  const LayerGraph *graph = &args->graph;
  for (; tile->layer <= tile->last_layer; tile->layer++, tile->next = -1) {
    const int32_t layer = tile->layer % graph->n_layers;
    if (tile->next < 0) tile->next = graph->leaving_starts[layer];
    tile->inner_begin = max_i32(args->layer_starts[tile->layer], tile->first) - tile->first;
    tile->inner_end = min_i32(args->layer_starts[tile->layer + 1], tile->end) - tile->first;
    if (tile->next == graph->leaving_starts[layer + 1] || tile->inner_begin == tile->inner_end)
      continue;
    tile->cuts = graph->pairs[graph->leaving[tile->next++]];
    tile->outer_bins = bins_of(args, tile->layer - layer + tile->cuts.outer);
    return true;
  }
  return false;
}

FORMULA int32_t runs_in(int32_t begin, int32_t end) {
  return (int32_t)(((uint32_t)(end - begin) + MATCH_RUN - 1) / MATCH_RUN);
}

STEP void count_runs_of_tile(const DoubletArgs *args, int32_t number) {
  GROUP_SHARED int32_t n_runs[HITS_PER_TILE];
  Tile tile = tile_at(args, number);
  FOR_GROUP (i, 0, HITS_PER_TILE) n_runs[i] = 0;
  while (next_pair(args, &tile))
    FOR_GROUP (i, 0, tile.inner_end) {
      if (i < tile.inner_begin) continue; // so that each hit stays with one thread
      const InnerHit inner = inner_hit_at(args, &tile.cuts, tile.first + i);
      const Window all =
          window_of(tile.outer_bins, args->n_bins, tile.cuts.phi_cut, inner.hit.angle);
      n_runs[i] += (runs_in(all.begin, all.end) + runs_in(all.wrapped_begin, all.wrapped_end)) *
                   !inner.failures;
    }
  FOR_GROUP (i, 0, tile.end - tile.first) args->run_starts[tile.first + i] = n_runs[i];
  if (number == 0 && group_leader()) *args->continuations = 0;
}

GROUP_KERNEL(count_candidate_runs, DoubletArgs, count_runs_of_tile, HITS_PER_TILE)

// Without vectors, the division in the predicted size waits for the few that pass all else.
INLINE_STEP uint32_t test_run(const BinnedHits *binned, const PairCuts *cuts, DoubletTests tests,
                              const InnerHit *inner, int64_t first, int32_t count) {
  DoubletTests early = tests;
  early.predicts_size = tests.predicts_size && MATCHES_IN_VECTORS;
  uint32_t matches;
  FIND_MATCHES(matches, k, count,
               !doublet_failures(cuts, early, inner, searched_hit(binned, first + k)));
  uint32_t unsure = tests.predicts_size && !early.predicts_size ? matches : 0;
  FOR_BITS (k, unsure)
    if (doublet_failures(cuts, tests, inner, searched_hit(binned, first + k))) matches ^= 1u << k;
  return matches;
}

// Where each hit of a tile stands, and those that the present pair searches from.
typedef struct {
  int32_t next_run[HITS_PER_TILE], n_doublets[HITS_PER_TILE];
  int32_t searching[HITS_PER_TILE + 1];
} Progress;

INLINE_STEP void search_pair(const DoubletArgs *args, const Tile *tile, DoubletTests tests,
                             Progress *progress, int32_t n_searching) {
  const BinnedHits binned = args->binned;
  const PairCuts cuts = tile->cuts;
  FOR_GROUP (nth, 0, n_searching) {
    const int32_t i = progress->searching[nth], place = tile->first + i;
    InnerHit inner = inner_hit_at(args, &cuts, place);
    inner.failures = 0;
    Window window = window_of(tile->outer_bins, args->n_bins, cuts.phi_cut, inner.hit.angle);
    int32_t next_run = progress->next_run[i], n_doublets = progress->n_doublets[i];
    for (;; window.begin += MATCH_RUN) {
      if (window.begin >= window.end) {
        if (window.wrapped_begin == window.wrapped_end) break;
        window.begin = window.wrapped_begin;
        window.end = window.wrapped_begin = window.wrapped_end;
      }
      const int32_t count = min_i32(MATCH_RUN, window.end - window.begin);
      const uint32_t matches = test_run(&binned, &cuts, tests, &inner, window.begin, count);
      const CandidateRun run = {place, window.begin, matches, n_doublets};
      args->runs[next_run++] = run;
      n_doublets += count_bits(matches);
    }
    progress->next_run[i] = next_run;
    progress->n_doublets[i] = n_doublets;
  }
}

STEP void test_candidates_of_tile(const DoubletArgs *args, int32_t number) {
  GROUP_SHARED Progress progress;
  GROUP_SHARED int32_t n_searching;
  Tile tile = tile_at(args, number);
  FOR_GROUP (i, 0, tile.end - tile.first) {
    progress.next_run[i] = args->run_starts[tile.first + i];
    progress.n_doublets[i] = 0;
  }
  while (next_pair(args, &tile)) {
    if (group_leader()) n_searching = 0;
    group_sync();
    FOR_GROUP (i, tile.inner_begin, tile.inner_end)
      GROUP_KEEP_IF(!inner_hit_at(args, &tile.cuts, tile.first + i).failures, progress.searching,
                    n_searching, i);
    group_sync();
    const PairCuts *cuts = &tile.cuts;
    const DoubletTests comparing = {false, false, false, true};
    const DoubletTests predicting = {false, false, true, false};
    const DoubletTests comparing_some = {cuts->skips_origin, cuts->skips_momentum, false, true};
    const DoubletTests predicting_some = {cuts->skips_origin, cuts->skips_momentum, true, false};
    const bool skips = cuts->skips_origin || cuts->skips_momentum;
    if (cuts->predicts_size && skips)
      search_pair(args, &tile, predicting_some, &progress, n_searching);
    else if (cuts->predicts_size)
      search_pair(args, &tile, predicting, &progress, n_searching);
    else if (skips)
      search_pair(args, &tile, comparing_some, &progress, n_searching);
    else
      search_pair(args, &tile, comparing, &progress, n_searching);
    group_sync();
  }
  FOR_GROUP (i, 0, tile.end - tile.first)
    args->doublet_starts[tile.first + i] = progress.n_doublets[i];
}

GROUP_KERNEL(test_candidates, DoubletArgs, test_candidates_of_tile, HITS_PER_TILE)

STEP int32_t first_doublet_of(const DoubletArgs *args, const CandidateRun *run) {
  return args->doublet_starts[run->inner] + run->earlier;
}

// The bits are first spread out in shared memory, so that neighbouring threads write neighbouring
// doublets.
STEP void list_tile(const DoubletArgs *args, int32_t tile) {
  GROUP_SHARED uint16_t origins[RUNS_PER_TILE * MATCH_RUN + MATCH_PADDING];
  const CandidateRun *runs = args->runs + (int64_t)tile * RUNS_PER_TILE;
  const int32_t n_runs = min_i32(RUNS_PER_TILE, args->n_runs - tile * RUNS_PER_TILE);
  const int32_t begin = first_doublet_of(args, runs);
  const int32_t end =
      first_doublet_of(args, &runs[n_runs - 1]) + count_bits(runs[n_runs - 1].matches);
  FOR_GROUP (i, 0, n_runs) {
    const CandidateRun run = runs[i];
    list_bits(origins + (first_doublet_of(args, &run) - begin), run.matches, i * MATCH_RUN);
  }
  group_sync();
  int64_t continuations = 0;
  FOR_GROUP (doublet, begin, end) {
    const uint32_t origin = origins[doublet - begin];
    const CandidateRun *run = &runs[origin / MATCH_RUN];
    const DoubletEnds ends = {run->inner, run->first_outer + (int32_t)(origin % MATCH_RUN)};
    const RadialPoint point = {args->binned.point[ends.outer].r, args->binned.point[ends.outer].z};
    continuations += args->doublet_starts[ends.outer + 1] - args->doublet_starts[ends.outer];
    args->doublets.ends[doublet] = ends;
    set_outer_point(&args->doublets, doublet, point);
  }
  const RadialPoint padding = {0, 0};
  if (tile * RUNS_PER_TILE + n_runs == args->n_runs)
    FOR_GROUP (i, 0, MATCH_PADDING) set_outer_point(&args->doublets, (int64_t)end + i, padding);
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
  const DoubletTests tests = tests_of(cuts);
  int32_t counts[DOUBLET_PASSED] = {0};
  for (int64_t outer = begin; outer < end; outer++) {
    const uint32_t failures = doublet_failures(cuts, tests, inner, searched_hit(binned, outer));
    UNROLL for (int cut = DOUBLET_AZIMUTH; cut < DOUBLET_PASSED; cut++) counts[cut] +=
        !(failures & ((2u << cut) - 1));
  }
  UNROLL for (int cut = DOUBLET_AZIMUTH; cut < DOUBLET_PASSED; cut++) passed[cut] += counts[cut];
}

// Hits outside the window fail the azimuth cut, so the counts are those of a search of all couples.
STEP void count_cuts_of_pair(const DoubletArgs *args, int32_t item) {
  const int32_t event = item / args->graph.n_pairs, pair = item % args->graph.n_pairs;
  const PairCuts cuts = args->graph.pairs[pair];
  if (!cuts.active) return;
  const int32_t *starts = args->layer_starts + event * args->graph.n_layers;
  const int64_t n_outer = starts[cuts.outer + 1] - starts[cuts.outer];
  const int32_t *outer_bins = bins_of(args, event * args->graph.n_layers + cuts.outer);
  int64_t passed[DOUBLET_PASSED] = {0};
  FOR_GROUP (place, starts[cuts.inner], starts[cuts.inner + 1]) {
    const InnerHit inner = inner_hit_at(args, &cuts, place);
    if (inner.failures & 1u << DOUBLET_Z_WINDOW) continue;
    passed[DOUBLET_Z_WINDOW] += n_outer;
    const Window window = window_of(outer_bins, args->n_bins, cuts.phi_cut, inner.hit.angle);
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
