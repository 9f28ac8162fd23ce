// Before the first iteration: the clusters' starting values, the tiles, and which can reach which.
#include "kernels/pf/clusters.h"

STEP void place_rechit(const ClusterArgs *args, int32_t row) {
  const PfRechits *rechits = &args->rechits;
  const int32_t cell = rechits->cell[row], place = rechits->place[row];
  const float energy = rechits->energy[row];
  const Vector origin = cell_position(&args->cells[rechits->topo[row]]);
  const Point point = {times(minus(cell_position(&args->cells[cell]), origin), args->rules.per_cm),
                       energy};
  const PlacedRechit placed = {INFINITY, args->rules.least_total * args->cells[cell].threshold,
                               energy / args->position_scales[cell], row};
  args->points[place] = point;
  args->placed[place] = placed;
}

// Returns the scaled distance from the seed to the farthest of them.
STEP float find_near_sharers(const ClusterArgs *args, int32_t rechit, int32_t seed, int32_t topo) {
  const int32_t first = args->topos.first_sharer[topo];
  const int32_t end = first + sharers_of(&args->topos, topo);
  const Vector home = args->points[seed].at;
  float farthest2 = 0.0f;
  for (int kind = 0; kind < args->rules.n_near && first < end; kind += N_SIDES) {
    NearSharers near;
    UNROLL
    for (int i = 0; i < N_SIDES; i++) {
      const int32_t other = args->rechits.neighbours[rechit].of_kind[kind + i];
      const int32_t place = args->rechits.place[other < 0 ? rechit : other];
      near.place[i] = place >= first && place < end ? place : seed;
      const Vector at = args->points[near.place[i]].at;
      near.x[i] = at.x;
      near.y[i] = at.y;
      near.z[i] = at.z;
      near.height[i] = args->placed[near.place[i]].height;
      farthest2 = max_f32(farthest2, length2(minus(at, home)));
    }
    near_sharers_of(args, seed)[kind / N_SIDES] = near;
  }
  return sqrtf(farthest2);
}

// A cluster starts as its seed alone, and stays so if its topo cluster has nothing to share.
// It moves among its seed and the position neighbours, so it reaches that much further than the
// profile does. The only cluster of a topo cluster may go anywhere in it.
STEP void start_cluster(const ClusterArgs *args, int32_t row) {
  const int32_t rechit = args->seeds.rechit[row], cell = args->seeds.cell[row];
  const int32_t seed = args->rechits.place[rechit];
  const Point home = args->points[seed];
  const ClusterState state = {home.at, home.energy * WEIGHT_SCALE};
  Fit fit;
  fit.state = state;
  fit.seed = cell_position(&args->cells[cell]);
  fit.weight = log_weight(args->placed[seed].height);
  fit.offset = vector_of(0.0f, 0.0f, 0.0f);
  if (args->crystals) {
    const Crystal *crystal = &args->crystals[cell];
    fit.offset =
        into_crystal(crystal, shower_distance(crystal, args->rules.radiation_length, home.energy));
  }
  fit.number = row - args->seeds.rows.offsets[event_of(args->seeds.rows, row)];
  fit.topo = args->rechits.topo_row[rechit];
  fit.row = row;
  fit.iterations = 1;
  const float reach = sqrtf(PROFILE_END) + find_near_sharers(args, rechit, seed, fit.topo);
  fit.reach2 = args->topos.n_seeds[fit.topo] == 1 ? INFINITY : reach * reach;
  args->fits[seed] = fit;
  args->states[seed] = state;
}

// The order in which topo clusters take their tiles and their turns has no effect on any result.
STEP void plan_topo(const ClusterArgs *args, int32_t topo) {
  const int32_t n_seeds = args->topos.n_seeds[topo], n_sharers = sharers_of(&args->topos, topo);
  args->first_tile[topo] = 0;
  args->unsettled[topo] = false;
  if (n_seeds == 0 || n_sharers == 0) return;
  const int32_t n_tiles = tiles_for(n_sharers);
  if (n_seeds <= SMALL_TOPO_SEEDS && n_tiles <= 2)
    args->topos_of_size[TOPO_SMALL][atomic_add_i32(&args->plan->n_topos[TOPO_SMALL], 1)] = topo;
  else
    args->topos_of_size[TOPO_LARGE][atomic_add_i32(&args->plan->n_topos[TOPO_LARGE], 1)] = topo;
  args->first_tile[topo] = atomic_add_i32(&args->plan->n_tiles, n_tiles);
  for (int32_t nth = 0; nth < n_tiles; nth++) args->tiles[args->first_tile[topo] + nth].topo = topo;
}

FORMULA float outside(float value, float low, float high) {
  return max_f32(0.0f, max_f32(low - value, value - high));
}

FORMULA bool reaches(const Fit *fit, const Tile *tile) {
  const Vector seed = fit->state.at;
  return length2(vector_of(outside(seed.x, tile->low.x, tile->high.x),
                           outside(seed.y, tile->low.y, tile->high.y),
                           outside(seed.z, tile->low.z, tile->high.z))) <= fit->reach2;
}

STEP void bound_tile(const ClusterArgs *args, int32_t number) {
  Tile tile;
  tile.topo = args->tiles[number].topo;
  const int32_t before = (number - args->first_tile[tile.topo]) * TILE_SIZE;
  tile.first = args->topos.first_sharer[tile.topo] + before;
  tile.count = min_i32(TILE_SIZE, sharers_of(&args->topos, tile.topo) - before);
  tile.low = tile.high = args->points[tile.first].at;
  for (int32_t place = tile.first + 1; place < tile.first + tile.count; place++) {
    const Vector at = args->points[place].at, low = tile.low, high = tile.high;
    tile.low = vector_of(min_f32(low.x, at.x), min_f32(low.y, at.y), min_f32(low.z, at.z));
    tile.high = vector_of(max_f32(high.x, at.x), max_f32(high.y, at.y), max_f32(high.z, at.z));
  }
  const Fit *fits = args->fits + args->topos.first_seed[tile.topo];
  int32_t count = 0;
  for (int32_t nth = args->topos.n_seeds[tile.topo]; nth-- > 0;)
    count += reaches(&fits[nth], &tile);
  args->tiles[number] = tile;
  args->first_candidate[number] = count;
}

// Counts the tiles that a cluster reaches, and lists their first places unless `places` is NULL.
STEP int32_t find_tiles(const ClusterArgs *args, int32_t seed, int32_t *places) {
  const Fit *fit = &args->fits[seed];
  const Tile *tiles = args->tiles + args->first_tile[fit->topo];
  const int32_t n_tiles = tiles_for(sharers_of(&args->topos, fit->topo));
  int32_t count = 0;
  for (int32_t nth = 0; nth < n_tiles; nth++) {
    if (!reaches(fit, &tiles[nth])) continue;
    if (places) places[count] = tiles[nth].first;
    count++;
  }
  return count;
}

STEP void count_pairs(const ClusterArgs *args, int32_t seed) {
  args->first_pair[seed] = find_tiles(args, seed, NULL);
}

STEP void list_pairs(const ClusterArgs *args, int32_t seed) {
  find_tiles(args, seed, args->pair_places + args->first_pair[seed]);
}

STEP void list_candidates(const ClusterArgs *args, int32_t number) {
  const Tile tile = args->tiles[number];
  Candidate *next = args->candidates + args->first_candidate[number];
  const int32_t first = args->topos.first_seed[tile.topo];
  const int32_t end = first + args->topos.n_seeds[tile.topo];
  for (int32_t seed = first; seed < end; seed++) {
    if (!reaches(&args->fits[seed], &tile)) continue;
    const int32_t begin = args->first_pair[seed], count = args->first_pair[seed + 1] - begin;
    const Candidate candidate = {seed,
                                 begin + range_of(args->pair_places + begin, count, tile.first)};
    *next++ = candidate;
  }
}

ITEM_KERNEL(place_pf_rechits, ClusterArgs, place_rechit)
ITEM_KERNEL(start_pf_clusters, ClusterArgs, start_cluster)
ITEM_KERNEL(plan_pf_topos, ClusterArgs, plan_topo)
ITEM_KERNEL(bound_pf_tiles, ClusterArgs, bound_tile)
ITEM_KERNEL(count_pf_pairs, ClusterArgs, count_pairs)
ITEM_KERNEL(list_pf_pairs, ClusterArgs, list_pairs)
ITEM_KERNEL(list_pf_candidates, ClusterArgs, list_candidates)
