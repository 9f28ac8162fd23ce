// Energy sharing: expectation-maximisation of a Gaussian mixture of fixed width. The plain loop is
//
//   for each topo cluster, until no cluster moves or max_iterations is reached
//     for each rechit that is no seed, and each cluster: weight = E exp(-d^2 / 2 sigma^2)
//       the cluster's fraction of the rechit = weight / the sum of the rechit's weights
//     for each cluster: its energy and log-weighted position follow from its fractions
//
// Here those rechits, the sharers, are cut into tiles, and each tile lists the clusters that are
// near enough to matter (layout.c). A block of threads takes a topo cluster from first to last, and
// each of its warps one tile at a time. On the CPU the loops over a tile become vector code.
#include "kernels/pf/positions.h"
#include "recoflow/team.h"

// A candidate and its weights on a tile's sharers. The odd size spreads rows over the GPU's banks.
typedef struct {
  float weights[TILE_SIZE];
  ClusterState state;
} WeightRow;

// What turns a sharer's weights into energy; see keeps_fraction().
typedef struct ALIGNED(16) {
  float total[TILE_SIZE], dominant[TILE_SIZE], least[TILE_SIZE];
  float energy_per_weight[TILE_SIZE];
} SharerLimits;

// A warp's working memory. Candidates beyond its rows are weighed twice, with the same result.
typedef struct {
  WeightRow *rows;
  int32_t n_rows;
  SharerLimits *limits;
} Desk;

// A tile's sharers: one for each thread on the GPU, and all of them on the CPU.
typedef struct {
  float x[WARP_SLOTS], y[WARP_SLOTS], z[WARP_SLOTS];
  float energy[WARP_SLOTS], least_total[WARP_SLOTS];
} Sharers;

// Lanes beyond the tile's end repeat its last sharer, with a least total that nothing exceeds.
STEP void load_sharers(const ClusterArgs *args, int32_t first, int32_t count, Sharers *sharers) {
  FOR_WARP (lane, 0, TILE_SIZE) {
    const int32_t slot = warp_slot(lane), place = first + min_i32(lane, count - 1);
    const Point point = args->points[place];
    sharers->x[slot] = point.at.x;
    sharers->y[slot] = point.at.y;
    sharers->z[slot] = point.at.z;
    sharers->energy[slot] = point.energy;
    sharers->least_total[slot] = lane < count ? args->placed[place].least_total : INFINITY;
  }
}

STEP void weigh_row(WeightRow *row, ClusterState state, const Sharers *sharers, float *totals) {
  FOR_WARP (lane, 0, TILE_SIZE) {
    const int slot = warp_slot(lane);
    const float weight =
        weight_on(state, vector_of(sharers->x[slot], sharers->y[slot], sharers->z[slot]));
    row->weights[lane] = weight;
    totals[slot] += weight;
  }
}

// Fills the rows with the weights of `count` candidates, and adds these to each sharer's total.
STEP void weigh_candidates(const ClusterArgs *args, const Candidate *candidates, int32_t count,
                           const Sharers *sharers, Desk desk, float *totals) {
  enum { AT_ONCE = 4 }; // independent chains of arithmetic, to keep a processor busy
  WeightRow *rows = desk.rows;
  warp_sync();
  NO_UNROLL
  FOR_WARP (nth, 0, count) rows[nth].state = args->states[candidates[nth].seed];
  warp_sync();
  int32_t done = 0;
  NO_UNROLL
  for (; done + AT_ONCE <= count; done += AT_ONCE) {
    ClusterState states[AT_ONCE];
    UNROLL
    for (int nth = 0; nth < AT_ONCE; nth++) states[nth] = rows[done + nth].state;
    UNROLL
    for (int nth = 0; nth < AT_ONCE; nth++)
      weigh_row(&rows[done + nth], states[nth], sharers, totals);
  }
  NO_UNROLL
  for (; done < count; done++) weigh_row(&rows[done], rows[done].state, sharers, totals);
}

// A sharer whose total is too small gets an infinite one, so that it belongs to no cluster.
STEP void set_limits(const ClusterArgs *args, int32_t first, int32_t count, const Sharers *sharers,
                     const float *totals, SharerLimits *limits) {
  FOR_WARP (lane, 0, TILE_SIZE) {
    const int slot = warp_slot(lane);
    const bool counts = totals[slot] > sharers->least_total[slot];
    const float total = counts ? totals[slot] : INFINITY;
    limits->total[lane] = total;
    limits->dominant[lane] = args->rules.dominant_fraction * total;
    limits->least[lane] = args->rules.min_fraction * total;
    limits->energy_per_weight[lane] = sharers->energy[slot] / (counts ? total : 1.0f);
  }
  NO_UNROLL
  FOR_WARP (lane, 0, count) args->placed[first + lane].total = limits->total[lane];
}

STEP void fold(float *values, int half) {
  VECTOR_LOOP
  for (int i = 0; i < half; i++) values[i] += values[i + half];
}

// Most topo clusters have no more sharers than this.
enum { SHORT_TILE = 8 };

// Over the first SHORT_TILE or TILE_SIZE lanes, summed in the order in which a vector unit would.
STEP Share sum_share(const WeightRow *row, const SharerLimits *limits, int n_lanes, float far) {
  float parts[TILE_SIZE] = {0};
  uint32_t kept = 0;
  VECTOR_LOOP
  for (int lane = 0; lane < n_lanes; lane++) {
    const float weight = row->weights[lane];
    const uint32_t keeps =
        -(uint32_t)keeps_fraction(weight, limits->dominant[lane], far, limits->least[lane]);
    parts[lane] = bits_float(float_bits(weight) & keeps) * limits->energy_per_weight[lane];
    kept |= (1u << lane) & keeps;
  }
  if (n_lanes == TILE_SIZE) {
    fold(parts, 16);
    fold(parts, 8);
  }
  fold(parts, 4);
  const Share share = {(parts[0] + parts[2]) + (parts[1] + parts[3]), kept};
  return share;
}

// Threads first take a sharer each, to total its weights, then a candidate each, to sum its share.
STEP void share_tile(const ClusterArgs *args, int32_t tile, Desk desk) {
  const int32_t first = args->tiles[tile].first, count = args->tiles[tile].count;
  const Candidate *candidates = args->candidates + args->first_candidate[tile];
  const int32_t n_candidates = args->first_candidate[tile + 1] - args->first_candidate[tile];
  Sharers sharers;
  load_sharers(args, first, count, &sharers);

  // The short stretch of candidates goes first, so that the rows end up full.
  float totals[WARP_SLOTS] = {0};
  for (int32_t begin = 0, end = (n_candidates - 1) % desk.n_rows + 1; begin < n_candidates;
       begin = end, end += desk.n_rows)
    weigh_candidates(args, candidates + begin, end - begin, &sharers, desk, totals);
  warp_sync();
  set_limits(args, first, count, &sharers, totals, desk.limits);

  for (int32_t end = n_candidates; end > 0; end -= desk.n_rows) {
    const int32_t begin = max_i32(0, end - desk.n_rows);
    if (end < n_candidates)
      weigh_candidates(args, candidates + begin, end - begin, &sharers, desk, totals);
    warp_sync();
    NO_UNROLL
    FOR_WARP (nth, 0, desk.n_rows) {
      if (begin + nth >= end) break;
      const WeightRow *row = &desk.rows[nth];
      const float far = args->rules.far_profile * row->state.energy;
      args->shares[candidates[begin + nth].pair] =
          count <= SHORT_TILE ? sum_share(row, desk.limits, SHORT_TILE, far)
                              : sum_share(row, desk.limits, TILE_SIZE, far);
    }
  }
}

// Gives a cluster the energy and position of its new fractions; true if it moved beyond the limit.
STEP bool update_cluster(const ClusterArgs *args, int32_t seed, bool sole, float limit) {
  Fit *fit = &args->fits[seed];
  const Point home = args->points[seed];
  const ClusterState state = args->states[seed];
  fit->state = state;
  float energy = home.energy;
  NO_UNROLL
  for (int32_t pair = args->first_pair[seed]; pair < args->first_pair[seed + 1]; pair++)
    energy += args->shares[pair].energy;
  const Vector offset =
      sole ? sole_offset(args, seed, home.at) : shared_offset(args, seed, state, home.at);
  const ClusterState next = {plus(home.at, offset), energy * WEIGHT_SCALE};
  args->states[seed] = next;

  const Vector watched =
      args->crystals ? depth_corrected_offset(args, seed, energy) : times(offset, args->rules.cm);
  const Vector step = minus(watched, fit->offset);
  fit->offset = watched;
  return moves_beyond(plus(fit->seed, watched), step, limit);
}

// A topo cluster of S seeds stops when none moves by more than tolerance * max(1, S - 1)^2.
STEP void share_topo(const ClusterArgs *args, int32_t topo, Desk desk) {
  const int32_t first_seed = args->topos.first_seed[topo], n_seeds = args->topos.n_seeds[topo];
  const int32_t first_tile = args->first_tile[topo];
  const int32_t end_tile = first_tile + tiles_for(sharers_of(&args->topos, topo));
  const float others = (float)max_i32(1, n_seeds - 1);
  const float limit = args->rules.tolerance * others * others;
  int32_t iterations = 0;
  bool moved;
  do {
    for (int32_t tile = first_tile + group_warp(); tile < end_tile; tile += group_warps())
      share_tile(args, tile, desk);
    group_sync();
    moved = false;
    FOR_GROUP (seed, first_seed, first_seed + n_seeds)
      moved |= update_cluster(args, seed, n_seeds == 1, limit);
    moved = group_any(moved);
  } while (++iterations < args->rules.max_iterations && moved);
  FOR_GROUP (seed, first_seed, first_seed + n_seeds) args->fits[seed].iterations = iterations;
  if (group_leader()) args->unsettled[topo] = moved;
}

enum { LARGE_WARPS = 4, LARGE_ROWS = 64 };

STEP void share_large_topo(const ClusterArgs *args, int32_t item) {
  GROUP_SHARED WeightRow rows[LARGE_WARPS][LARGE_ROWS];
  GROUP_SHARED SharerLimits limits[LARGE_WARPS];
  const Desk desk = {rows[group_warp()], LARGE_ROWS, &limits[group_warp()]};
  share_topo(args, args->topos_of_size[TOPO_LARGE][item], desk);
}

STEP void share_small_topo(const ClusterArgs *args, int32_t item) {
  GROUP_SHARED WeightRow rows[SMALL_TOPO_SEEDS];
  GROUP_SHARED SharerLimits limits;
  const Desk desk = {rows, SMALL_TOPO_SEEDS, &limits};
  share_topo(args, args->topos_of_size[TOPO_SMALL][item], desk);
}

GROUP_KERNEL(share_large_topos, ClusterArgs, share_large_topo, 32 * LARGE_WARPS)
GROUP_KERNEL(share_small_topos, ClusterArgs, share_small_topo, 32)
