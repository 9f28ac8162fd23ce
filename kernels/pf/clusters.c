// After the last iteration: the tables of clusters and kept fractions.
#include "kernels/pf/walk.h"
#include "recoflow/strips.h"
#include "recoflow/subwarp.h"

STEP void count_fractions(const ClusterArgs *args, int32_t seed) {
  int32_t count = 1;
  for (int32_t pair = args->first_pair[seed]; pair < args->first_pair[seed + 1]; pair++)
    count += count_bits(args->shares[pair].kept);
  args->clusters.first_fraction[args->fits[seed].row] = count;
}

// Sums of f E, f E^2 and f E^2 T, in double so that they cannot overflow.
typedef struct {
  double energy[SUBWARP_SLOTS], squares[SUBWARP_SLOTS], timed_squares[SUBWARP_SLOTS];
} EnergySums;

STEP void write_fraction(const ClusterArgs *args, int32_t row, int32_t cluster, int32_t place,
                         float fraction, EnergySums *sums, int slot) {
  const int32_t rechit = args->placed[place].rechit, cell = args->rechits.cell[rechit];
  const double whole = (double)args->points[place].energy, share = (double)fraction * whole;
  sums->energy[slot] += share;
  const float time = args->rechits.time[rechit];
  sums->squares[slot] += isnan(time) ? 0 : share * whole;
  sums->timed_squares[slot] += isnan(time) ? 0 : share * whole * (double)time;
  args->fractions.cluster[row] = cluster;
  args->fractions.cell[row] = cell;
  args->fractions.fraction[row] = fraction;
  args->fractions.rechit[row] = rechit;
}

// energy = sum f E and time = sum f E^2 T / sum f E^2, over the rechits that have a time.
STEP void write_fractions(const ClusterArgs *args, int32_t seed) {
  const int32_t row = args->fits[seed].row, cluster = args->fits[seed].number;
  const ClusterState state = args->fits[seed].state;
  EnergySums sums = {{0}, {0}, {0}};
  int32_t next = args->clusters.first_fraction[row];
  if (subwarp_lane() == 0) write_fraction(args, next, cluster, seed, 1.0f, &sums, 0);
  next++;
  for (int32_t pair = args->first_pair[seed]; pair < args->first_pair[seed + 1]; pair++) {
    const uint32_t kept = args->shares[pair].kept;
    for (uint32_t own = kept & subwarp_bits(); own; own &= own - 1) {
      const int bit = lowest_bit(own);
      const int32_t place = args->pair_places[pair] + bit;
      write_fraction(args, next + count_bits(kept & ((1u << bit) - 1)), cluster, place,
                     fraction_at(args, state, place), &sums, bit % SUBWARP_SLOTS);
    }
    next += count_bits(kept);
  }
  const double energy = subwarp_sum_f64(sums.energy), squares = subwarp_sum_f64(sums.squares);
  const double timed_squares = subwarp_sum_f64(sums.timed_squares);
  if (subwarp_lane() != 0) return;
  args->clusters.energy[row] = (float)energy;
  args->clusters.time[row] = (float)(timed_squares / squares);
}

STEP void write_cluster(const ClusterArgs *args, int32_t row) {
  const PfClusters *clusters = &args->clusters;
  const Fit *fit = &args->fits[args->rechits.place[args->seeds.rechit[row]]];
  const int32_t cell = args->seeds.cell[row];
  const Vector position = plus(fit->seed, fit->offset);
  clusters->seed_cell[row] = cell;
  clusters->depth[row] = args->cells[cell].depth;
  clusters->topo[row] = args->topos.topo[fit->topo];
  clusters->iterations[row] = fit->iterations;
  clusters->x[row] = position.x;
  clusters->y[row] = position.y;
  clusters->z[row] = position.z;
  clusters->eta[row] = eta_of_point(position.x, position.y, position.z);
  clusters->phi[row] = atan2_f32(position.y, position.x);
}

// A rechit is lost if its topo cluster has no seed, or if it is too far from every cluster.
STEP void summarise_event(const ClusterArgs *args, int32_t event) {
  const PfRechits *rechits = &args->rechits;
  const PfTopos *topos = &args->topos;
  int64_t lost = 0, unsettled = 0;
  FOR_GROUP (row, rechits->rows.offsets[event], rechits->rows.offsets[event + 1])
    lost += !rechits->is_seed[row] & (args->placed[rechits->place[row]].total == INFINITY);
  FOR_GROUP (topo, topos->rows.offsets[event], topos->rows.offsets[event + 1])
    unsettled += args->unsettled[topo];
  lost = group_sum_i64(lost);
  unsettled = group_sum_i64(unsettled);
  if (!group_leader()) return;
  const int32_t begin = args->clusters.first_fraction[args->clusters.rows.offsets[event]];
  const int32_t end = args->clusters.first_fraction[args->clusters.rows.offsets[event + 1]];
  int64_t *counters = args->counters + event * N_CLUSTER_COUNTERS;
  counters[CLUSTER_FRACTIONS] = end - begin;
  counters[CLUSTER_LOST_RECHITS] = lost;
  counters[CLUSTER_UNSETTLED] = unsettled;
  if (event == 0) args->fraction_offsets[0] = 0;
  args->fraction_offsets[event + 1] = end;
}

// Why a slot that is not kept is not.
STEP SlotCut slot_cut(const ClusterArgs *args, ClusterState state, int32_t place) {
  const float weight = weight_on(state, args->points[place].at);
  if (!(weight > 0.0f)) return SLOT_CUT_REACH;
  if (args->placed[place].total == INFINITY) return SLOT_CUT_TOTAL;
  return weight > args->rules.far_profile * state.energy ? SLOT_CUT_FRACTION : SLOT_CUT_FAR;
}

STEP void explain_slots(const ClusterArgs *args, int32_t seed, GroupSums *cutflow) {
  const Fit *fit = &args->fits[seed];
  const int32_t n_sharers = sharers_of(&args->topos, fit->topo);
  const int32_t end = args->topos.first_sharer[fit->topo] + n_sharers;
  int32_t counts[N_SLOT_CUTS + 1] = {0};
  counts[SLOT_CUT_REACH] = n_sharers;
  counts[N_SLOT_CUTS] = 1; // the seed's own
  for (int32_t pair = args->first_pair[seed]; pair < args->first_pair[seed + 1]; pair++) {
    const int32_t first = args->pair_places[pair], count = min_i32(TILE_SIZE, end - first);
    counts[SLOT_CUT_REACH] -= count;
    for (int lane = 0; lane < count; lane++) {
      const bool kept = args->shares[pair].kept >> lane & 1;
      counts[kept ? N_SLOT_CUTS : slot_cut(args, fit->state, first + lane)]++;
    }
  }
  for (int cut = 0; cut <= N_SLOT_CUTS; cut++)
    if (counts[cut]) add_to_group_sum(cutflow, args->cutflow, cut, (uint32_t)counts[cut]);
}

STEP void explain_seeds(const ClusterArgs *args, int32_t strip) {
  GROUP_SHARED GroupSums cutflow;
  clear_group_sums(&cutflow);
  const int32_t begin = strip * SHORT_STRIP;
  FOR_GROUP (seed, begin, min_i32(begin + SHORT_STRIP, args->seeds.rows.count))
    explain_slots(args, seed, &cutflow);
  post_group_sums(&cutflow, args->cutflow);
}

ITEM_KERNEL(count_pf_fractions, ClusterArgs, count_fractions)
SUBWARP_KERNEL(write_pf_fractions, ClusterArgs, write_fractions)
ITEM_KERNEL(write_pf_clusters, ClusterArgs, write_cluster)
GROUP_KERNEL(summarise_pf_clusters, ClusterArgs, summarise_event, 256)
GROUP_KERNEL(explain_pf_slots, ClusterArgs, explain_seeds, SHORT_STRIP)
