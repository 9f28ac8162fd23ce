#include "kernels/tracking/doublets.h"

// The binned rows of the bins within phi_cut of a hit: those up to the end of the turn, and those
// after it.
typedef struct {
  int32_t begin, end, wrapped_begin, wrapped_end;
} Window;

STEP Window window_of(const int32_t *starts, int32_t n_bins, int32_t phi_cut, uint32_t angle) {
  const uint32_t low = (uint16_t)(angle / ANGLE_PER_IPHI - (uint32_t)phi_cut);
  const uint32_t high = low + 2 * (uint32_t)phi_cut;
  const int32_t first = (int32_t)(low * (uint32_t)n_bins / IPHI_TURN);
  const int32_t end = min_i32((int32_t)(high * (uint32_t)n_bins / IPHI_TURN) + 1, first + n_bins);
  const Window window = {starts[first], starts[min_i32(end, n_bins)], starts[0],
                         starts[max_i32(end - n_bins, 0)]};
  return window;
}

STEP InnerHit inner_hit_at(const DoubletArgs *args, const SearchedHits *binned,
                           const PairCuts *cuts, int32_t place) {
  const int32_t number =
      cuts->modules_per_ladder ? args->hits.module_number[binned->hit_row[place]] : 0;
  return as_inner_hit(cuts, searched_hit(binned, place), number);
}

// A team takes a tile of consecutive binned hits, which may span layers, through one layer pair
// at a time. Neighbours in a tile are neighbours in azimuth, so they read the same candidates.
typedef struct {
  int32_t first, end;
  int32_t first_rank, rank_step;
  int32_t layer, last_layer; // counted through the batch, as in layer_starts
  int32_t next_rank;
  // The present pair, and the tile's hits in its inner layer.
  int32_t pair;
  const int32_t *outer_bins;
  int32_t *earlier_runs;
  int32_t inner_begin, inner_end;
} Tile;

STEP int32_t layer_at(const DoubletArgs *args, int32_t place) {
  return args->hits.event_row[place] * args->graph.n_layers + args->hits.layer[place];
}

// A tile may be dealt out in shares, each of which takes the pairs of every nth rank.
STEP Tile tile_at(const DoubletArgs *args, int32_t item, int32_t n_shares) {
  Tile tile;
  tile.first = item / n_shares * HITS_PER_TILE;
  tile.end = tile.first + min_i32(HITS_PER_TILE, args->hits.rows.count - tile.first);
  tile.next_rank = tile.first_rank = item % n_shares;
  tile.rank_step = n_shares;
  tile.layer = layer_at(args, tile.first);
  tile.last_layer = layer_at(args, tile.end - 1);
  return tile;
}

STEP bool next_pair(const DoubletArgs *args, Tile *tile) {
  const LayerGraph *graph = &args->graph;
  for (; tile->layer <= tile->last_layer; tile->layer++, tile->next_rank = tile->first_rank) {
    const int32_t layer = tile->layer % graph->n_layers;
    const int32_t next = graph->leaving_starts[layer] + tile->next_rank;
    tile->inner_begin = max_i32(args->layer_starts[tile->layer], tile->first);
    tile->inner_end = min_i32(args->layer_starts[tile->layer + 1], tile->end);
    if (next >= graph->leaving_starts[layer + 1] || tile->inner_begin == tile->inner_end) continue;
    tile->pair = graph->leaving[next];
    const int64_t outer_layer = tile->layer - layer + graph->pairs[tile->pair].outer;
    tile->outer_bins = args->bin_starts + outer_layer * args->n_bins;
    tile->earlier_runs = args->earlier_runs + (int64_t)tile->next_rank * args->hits.rows.count;
    tile->next_rank += tile->rank_step;
    return true;
  }
  return false;
}

FORMULA int32_t runs_in(int32_t begin, int32_t end) {
  return (int32_t)(((uint32_t)(end - begin) + MATCH_RUN - 1) / MATCH_RUN);
}

// Notes how many runs each hit had before this pair, and adds the pair's.
INLINE_STEP void count_runs_of_pair(const DoubletArgs *args, const Tile *tile, bool by_ladder,
                                    int32_t *n_runs) {
  const SearchedHits binned = args->binned;
  const int32_t n_bins = args->n_bins;
  PairCuts cuts = args->graph.pairs[tile->pair];
  if (!by_ladder) cuts.modules_per_ladder = 0; // now a constant
  FOR_GROUP (place, tile->inner_begin, tile->inner_end) {
    const InnerHit inner = inner_hit_at(args, &binned, &cuts, place);
    const Window all = window_of(tile->outer_bins, n_bins, cuts.phi_cut, inner.hit.angle);
    const int32_t count = runs_in(all.begin, all.end) + runs_in(all.wrapped_begin, all.wrapped_end);
    const int32_t earlier = n_runs[place - tile->first];
    const int32_t searches = inner.in_z_window & inner.long_enough; // a branch would mispredict
    tile->earlier_runs[place] = earlier | (searches - 1);
    n_runs[place - tile->first] = earlier + count * searches;
  }
}

STEP void count_runs_of_tile(const DoubletArgs *args, int32_t number) {
  GROUP_SHARED int32_t n_runs[HITS_PER_TILE];
  Tile tile = tile_at(args, number, 1);
  FOR_GROUP (i, 0, HITS_PER_TILE) n_runs[i] = 0;
  for (group_sync(); next_pair(args, &tile); group_sync())
    if (args->graph.pairs[tile.pair].modules_per_ladder)
      count_runs_of_pair(args, &tile, true, n_runs);
    else
      count_runs_of_pair(args, &tile, false, n_runs);
  FOR_GROUP (place, tile.first, tile.end) args->run_starts[place] = n_runs[place - tile.first];
  if (number == 0 && group_leader()) *args->continuations = 0;
}

GROUP_KERNEL(count_candidate_runs, DoubletArgs, count_runs_of_tile, HITS_PER_TILE)

// Without vectors, the division in the predicted size waits for the few that pass all else.
FORMULA bool size_waits(const PairCuts *cuts) { return cuts->predicts_size && !MATCHES_IN_VECTORS; }

INLINE_STEP uint32_t test_waiting_sizes(const SearchedHits *binned, const PairCuts *cuts,
                                        const InnerHit *inner, int64_t first, uint32_t matches) {
  uint32_t unsure = size_waits(cuts) ? matches : 0;
  FOR_BITS (k, unsure)
    if (!has_predicted_size(cuts, inner, searched_hit(binned, first + k))) matches ^= 1u << k;
  return matches;
}

INLINE_STEP uint32_t test_run(const SearchedHits *binned, const PairCuts *cuts, bool on_arc,
                              const InnerHit *inner, int64_t first, int32_t count) {
  uint32_t matches;
  FIND_MATCHES(
      matches, k, count,
      has_doublet_shape(cuts, on_arc, inner->hit, searched_hit(binned, first + k)) &
          (size_waits(cuts) || passes_doublet_cut(cuts, on_arc, DOUBLET_CLUSTER_SIZE, inner,
                                                  searched_hit(binned, first + k))));
  return test_waiting_sizes(binned, cuts, inner, first, matches);
}

// The same, adding to passed[c] how many pass every cut up to and including c. The cuts share one
// loop, so that a candidate is loaded once.
INLINE_STEP uint32_t test_run_cut_by_cut(const SearchedHits *binned, const PairCuts *cuts,
                                         bool on_arc, const InnerHit *inner, int64_t first,
                                         int32_t count, int64_t *passed) {
  uint32_t by_cut[DOUBLET_PASSED] = {0};
  NO_UNROLL for (int32_t base = 0; base < count; base += MATCH_STEP) {
    UNROLL for (int cut = DOUBLET_AZIMUTH; cut < DOUBLET_PASSED; cut++) {
      const bool waits = cut == DOUBLET_CLUSTER_SIZE && size_waits(cuts);
      uint32_t some = 0;
      MATCH_SOME(some, k, base,
                 waits || passes_doublet_cut(cuts, on_arc, (DoubletCut)cut, inner,
                                             searched_hit(binned, first + k)));
      by_cut[cut] |= some << base;
    }
  }
  uint32_t matches = LOW_BITS(UINT32_MAX, count);
  UNROLL for (int cut = DOUBLET_AZIMUTH; cut < DOUBLET_PASSED; cut++) {
    matches &= by_cut[cut];
    if (cut == DOUBLET_CLUSTER_SIZE)
      matches = test_waiting_sizes(binned, cuts, inner, first, inner->long_enough ? matches : 0);
    passed[cut] += count_bits(matches);
  }
  return matches;
}

// Many pairs search from few hits of a tile, and would leave the warps of a larger team idle.
enum { SEARCH_THREADS = 64 };

// The hits of a tile that the present pair searches from.
typedef struct {
  int32_t count, places[HITS_PER_TILE + 1];
} Searchers;

// `passed` is NULL without a cutflow. With one, hits that are too short are searched from too.
INLINE_STEP void search_pair(const DoubletArgs *args, const Tile *tile, bool on_arc,
                             bool predicts_size, const Searchers *searchers, int64_t *passed) {
  const SearchedHits binned = args->binned;
  PairCuts cuts = args->graph.pairs[tile->pair];
  cuts.predicts_size = predicts_size; // now a constant
  FOR_GROUP (nth, 0, searchers->count) {
    const int32_t place = searchers->places[nth];
    InnerHit inner = inner_hit_at(args, &binned, &cuts, place);
    inner.long_enough |= !passed;
    Window window = window_of(tile->outer_bins, args->n_bins, cuts.phi_cut, inner.hit.angle);
    for (int32_t next = args->run_starts[place] + tile->earlier_runs[place];;
         window.begin += MATCH_RUN) {
      if (window.begin >= window.end) {
        if (window.wrapped_begin == window.wrapped_end) break;
        window.begin = window.wrapped_begin;
        window.end = window.wrapped_begin = window.wrapped_end;
      }
      const int32_t first = window.begin, count = min_i32(MATCH_RUN, window.end - first);
      const CandidateRun run = {
          place, first,
          passed ? test_run_cut_by_cut(&binned, &cuts, on_arc, &inner, first, count, passed)
                 : test_run(&binned, &cuts, on_arc, &inner, first, count)};
      if (!inner.long_enough) continue;
      args->runs[next] = run;
      args->first_doublets[next++] = count_bits(run.matches);
    }
  }
}

// Hits outside the window fail the azimuth cut, so the counts are those of a search of all hit
// pairs. The warps leave their sums, and a thread for each cut adds them up. It has a barrier.
STEP void add_to_cutflow(const DoubletArgs *args, const Tile *tile, int32_t n_in_z_window,
                         const int64_t *passed) {
  GROUP_SHARED int64_t of_warp[SEARCH_THREADS / 32][DOUBLET_PASSED];
  UNROLL for (int cut = DOUBLET_AZIMUTH; cut < DOUBLET_PASSED; cut++) {
    const int64_t sum = warp_sum_i64(passed[cut]);
    if (warp_lane() == 0) of_warp[group_warp()][cut] = sum;
  }
  const int64_t n_outer = tile->outer_bins[args->n_bins] - tile->outer_bins[0];
  if (warp_lane() == 0)
    of_warp[group_warp()][DOUBLET_Z_WINDOW] = group_leader() * n_outer * n_in_z_window;
  group_sync();
  FOR_GROUP (cut, 0, DOUBLET_PASSED + 1) {
    int64_t stopped = cut == 0 ? n_outer * (tile->inner_end - tile->inner_begin) : 0;
    for (int warp = 0; warp < group_warps(); warp++)
      stopped +=
          (cut > 0 ? of_warp[warp][cut - 1] : 0) - (cut < DOUBLET_PASSED ? of_warp[warp][cut] : 0);
    atomic_add_i64(&args->cutflow[(int64_t)tile->pair * (DOUBLET_PASSED + 1) + cut], stopped);
  }
}

INLINE_STEP void search_tile(const DoubletArgs *args, int32_t item, bool on_arc, bool counts_cuts) {
  GROUP_SHARED Searchers searchers;
  Tile tile = tile_at(args, item, args->graph.n_ranks);
  while (next_pair(args, &tile)) {
    const PairCuts *cuts = &args->graph.pairs[tile.pair];
    if (group_leader()) searchers.count = 0;
    group_sync();
    FOR_GROUP (place, tile.inner_begin, tile.inner_end)
      GROUP_KEEP_IF(counts_cuts
                        ? as_inner_hit(cuts, searched_hit(&args->binned, place), 0).in_z_window
                        : tile.earlier_runs[place] >= 0,
                    searchers.places, searchers.count, place);
    group_sync();
    int64_t passed[DOUBLET_PASSED] = {0};
    if (cuts->predicts_size)
      search_pair(args, &tile, on_arc, true, &searchers, counts_cuts ? passed : NULL);
    else
      search_pair(args, &tile, on_arc, false, &searchers, counts_cuts ? passed : NULL);
    if (counts_cuts)
      add_to_cutflow(args, &tile, searchers.count, passed);
    else
      group_sync();
  }
}

STEP void test_tile(const DoubletArgs *args, int32_t item) {
  search_tile(args, item, false, false);
}
STEP void test_tile_cut_by_cut(const DoubletArgs *args, int32_t item) {
  search_tile(args, item, false, true);
}
STEP void test_arcs(const DoubletArgs *args, int32_t item) { search_tile(args, item, true, false); }
STEP void test_arcs_cut_by_cut(const DoubletArgs *args, int32_t item) {
  search_tile(args, item, true, true);
}

GROUP_KERNEL(test_candidates, DoubletArgs, test_tile, SEARCH_THREADS)
GROUP_KERNEL(test_candidates_cut_by_cut, DoubletArgs, test_tile_cut_by_cut, SEARCH_THREADS)
GROUP_KERNEL(test_on_arcs, DoubletArgs, test_arcs, SEARCH_THREADS)
GROUP_KERNEL(test_on_arcs_cut_by_cut, DoubletArgs, test_arcs_cut_by_cut, SEARCH_THREADS)

STEP void name_doublet(const DoubletArgs *args, int32_t doublet) {
  const Doublets *doublets = &args->doublets;
  const HitPlaces *hits = &args->hits;
  const DoubletEnds ends = doublets->ends[doublet];
  if (doublets->pair) doublets->pair[doublet] = pair_of(&args->graph, hits->layer, ends);
  if (doublets->inner) doublets->inner[doublet] = hits->hit[args->binned.hit_row[ends.inner]];
  if (doublets->outer) doublets->outer[doublet] = hits->hit[args->binned.hit_row[ends.outer]];
}

ITEM_KERNEL(name_doublets, DoubletArgs, name_doublet)
