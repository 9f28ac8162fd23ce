// After the last iteration: the tables of clusters and kept fractions.
#include "kernels/pf/walk.h"
#include "kernels/team.h"

STEP void count_fractions(const ClusterArgs *args, int32_t seed) {
  int32_t count = 1;
  for (int32_t pair = args->first_pair[seed]; pair < args->first_pair[seed + 1]; pair++)
    count += count_bits(args->shares[pair].kept);
  args->clusters.first_fraction[args->fits[seed].row] = count;
}

// energy = sum f E and time = sum f E^2 T / sum f E^2, in double so that E^2 T cannot overflow.
STEP void write_fractions(const ClusterArgs *args, int32_t seed, int32_t row) {
  const PfFractions *fractions = &args->fractions;
  const Rows rows = args->clusters.rows;
  const int32_t cluster = row - rows.offsets[event_of(rows, row)];
  int32_t next = args->clusters.first_fraction[row];
  double energy = 0.0, squares = 0.0, timed_squares = 0.0;
  for (Walk walk = start_walk(args, seed); walk.place >= 0; continue_walk(args, &walk), next++) {
    const int32_t rechit = args->members[walk.place].rechit;
    const double whole = (double)args->points[walk.place].energy;
    const double share = (double)walk.fraction * whole;
    energy += share;
    squares += share * whole;
    timed_squares += share * whole * (double)args->rechits.time[rechit];
    fractions->cluster[next] = cluster;
    fractions->cell[next] = args->rechits.cell[rechit];
    fractions->fraction[next] = walk.fraction;
    fractions->rechit[next] = rechit;
  }
  args->clusters.energy[row] = (float)energy;
  args->clusters.time[row] = (float)(timed_squares / squares);
}

STEP void write_cluster(const ClusterArgs *args, int32_t seed) {
  const PfClusters *clusters = &args->clusters;
  const Fit *fit = &args->fits[seed];
  const int32_t row = fit->row, cell = args->seeds.cell[row];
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
  write_fractions(args, seed, row);
}

// A rechit is lost if its topo cluster has no seed, or if it is too far from every cluster.
STEP void summarise_event(const ClusterArgs *args, int32_t event) {
  const PfRechits *rechits = &args->rechits;
  const PfTopos *topos = &args->topos;
  int64_t lost = 0, unsettled = 0;
  FOR_GROUP (row, rechits->rows.offsets[event], rechits->rows.offsets[event + 1])
    lost += !rechits->is_seed[row] & (args->members[rechits->place[row]].total == INFINITY);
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
STEP SlotCut slot_cut(const ClusterArgs *args, Point pull, int32_t place) {
  const float weight = pull_weight(pull, args->points[place].at);
  if (!(weight > 0.0f)) return SLOT_CUT_REACH;
  if (args->members[place].total == INFINITY) return SLOT_CUT_TOTAL;
  return weight > args->rules.far_profile * pull.energy ? SLOT_CUT_FRACTION : SLOT_CUT_FAR;
}

STEP void explain_slots(const ClusterArgs *args, int32_t seed) {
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
      counts[kept ? N_SLOT_CUTS : slot_cut(args, fit->pull, first + lane)]++;
    }
  }
  for (int cut = 0; cut <= N_SLOT_CUTS; cut++)
    if (counts[cut]) atomic_add_i64(&args->cutflow[cut], counts[cut]);
}

ITEM_KERNEL(count_pf_fractions, ClusterArgs, count_fractions)
ITEM_KERNEL(write_pf_clusters, ClusterArgs, write_cluster)
GROUP_KERNEL(summarise_pf_clusters, ClusterArgs, summarise_event, 256)
ITEM_KERNEL(explain_pf_slots, ClusterArgs, explain_slots)
