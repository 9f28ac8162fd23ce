// A cluster sampling by sampling: the SAMPLING_SUM rows of moments.def, and calo_samplings.
#include "kernels/calo/moments.h"
#include "recoflow/team.h"

// ---- Sums over the samplings of a cluster ----

STEP int sampling_of(const ClusteredEvents *events, int32_t row) {
  return events->readout.samplings[events->members.cell[row]];
}

STEP double share_of(const ClusteredEvents *events, int32_t row) {
  return (double)events->members.weight[row] *
         (double)energy_in(&events->readout, events->members.slot[row]);
}

// `sampling` in the definitions.
typedef struct {
  double energy;  // sum w E
  double hottest; // the greatest e
  Rim rim;
} SamplingValues;

// Of 32 samplings, one for each thread of a warp.
typedef struct {
  uint32_t present; // a bit for each of the thread's own that has members
  double energy[WARP_SLOTS], hottest[WARP_SLOTS];
} SamplingTallies;

typedef struct ALIGNED(16) {
  double share;
  uint32_t sampling;
} Deposit;

// The threads fetch a member each, and then all look through these for their own sampling.
STEP void tally_samplings(const MomentArgs *args, MemberRange range, int first_sampling,
                          SamplingTallies *tallies) {
  GROUP_SHARED Deposit of_warps[BLOCK_WARPS][32];
  Deposit *deposits = of_warps[group_warp()];
  for (int32_t first = range.begin; first < range.end; first += 32) {
    const int32_t count = min_i32(range.end - first, 32);
    FOR_WARP (i, 0, count) {
      deposits[i].share = share_of(&args->events, first + i);
      deposits[i].sampling = (uint32_t)(sampling_of(&args->events, first + i) - first_sampling);
    }
    warp_sync();
    for (int32_t i = 0; i < count; i++) {
      const Deposit deposit = deposits[i];
      if (deposit.sampling - (uint32_t)warp_lane() >= WARP_SLOTS) continue;
      const int slot = warp_slot((int32_t)deposit.sampling);
      tallies->present |= 1u << deposit.sampling;
      tallies->energy[slot] += deposit.share;
      tallies->hottest[slot] =
          at_least(tallies->hottest[slot], absolute_if(args->options.abs_energy, deposit.share));
    }
    warp_sync();
  }
}

STEP void sum_samplings_of_cluster(const MomentArgs *args, int32_t row) {
  const int n_samplings = args->events.readout.n_samplings;
  const MomentOptions option = args->options;
  (void)option;
#define SAMPLING_SUM(name, term) double name[WARP_SLOTS] = {0};
#include "kernels/calo/moments.def"
  for (int first = 0; first < n_samplings; first += 32) {
    SamplingTallies tallies = {0, {0}, {0}};
    tally_samplings(args, members_of(&args->events.clusters, row), first, &tallies);
    for (uint32_t left = tallies.present; left; left &= left - 1) {
      const int slot = warp_slot(lowest_bit(left));
      const int64_t place = (int64_t)row * n_samplings + first + lowest_bit(left);
      const SamplingValues sampling = {tallies.energy[slot], tallies.hottest[slot],
                                       unpack_rim(args->plan.rims ? args->rims[place] : 0)};
#define SAMPLING_SUM(name, term) name[slot] += (term);
#include "kernels/calo/moments.def"
    }
  }
#define SAMPLING_SUM(name, term) args->values[row].name = warp_sum_f64(name);
#include "kernels/calo/moments.def"
}

WARP_KERNEL(sum_samplings, MomentArgs, sum_samplings_of_cluster)

// ---- The table ----

enum { NO_SAMPLING = UINT16_MAX };

STEP int next_sampling(const ClusteredEvents *events, MemberRange range, int after) {
  int next = NO_SAMPLING;
  FOR_WARP (i, range.begin, range.end) {
    const int sampling = sampling_of(events, i);
    next = min_i32(next, sampling > after ? sampling : NO_SAMPLING);
  }
  return NO_SAMPLING - (int)warp_max_u32((uint32_t)(NO_SAMPLING - next));
}

#define FOR_SAMPLINGS(number, events, range) \
  for (int number = next_sampling(events, range, -1); (number) != NO_SAMPLING; \
       (number) = next_sampling(events, range, number))

STEP void count_samplings_of_cluster(const SamplingArgs *args, int32_t row) {
  const MemberRange range = members_of(&args->events.clusters, row);
  int32_t count = 0;
  FOR_SAMPLINGS (number, &args->events, range) count++;
  if (warp_lane() == 0) args->first_row[row] = count;
}

WARP_KERNEL(count_samplings, SamplingArgs, count_samplings_of_cluster)

STEP void find_sampling_offset(const SamplingArgs *args, int32_t event) {
  args->offsets[event] = args->first_row[args->events.clusters.rows.offsets[event]];
}

ITEM_KERNEL(find_sampling_offsets, SamplingArgs, find_sampling_offset)

// The means are those of the whole cluster's kinematics. All are 0 if every energy is.
STEP void write_sampling(const SamplingArgs *args, int32_t cluster, int number, int32_t row) {
  const ClusteredEvents *events = &args->events;
  const CaloCell *cells = events->readout.cells;
  const MemberRange range = members_of(&events->clusters, cluster);
  const float seed_phi = cells[events->clusters.seed_cell[cluster]].phi;
  double energy[WARP_SLOTS] = {0}, size[WARP_SLOTS] = {0};
  double eta[WARP_SLOTS] = {0}, phi[WARP_SLOTS] = {0};
  int64_t count = 0;
  uint64_t greatest = 0;
  FOR_WARP (i, range.begin, range.end) {
    if (sampling_of(events, i) != number) continue;
    const int32_t cell = events->members.cell[i];
    const double share = share_of(events, i);
    const uint64_t key = ranking_key(finite_float(share), cell);
    const int slot = warp_slot(i - range.begin);
    count++;
    energy[slot] += share;
    size[slot] += fabs(share);
    eta[slot] += fabs(share) * (double)cells[cell].eta;
    phi[slot] += fabs(share) * azimuth_near(cells[cell].phi, seed_phi);
    if (key > greatest) greatest = key;
  }
  const double total_size = warp_sum_f64(size), total_energy = warp_sum_f64(energy);
  const double total_eta = warp_sum_f64(eta), total_phi = warp_sum_f64(phi);
  count = warp_sum_i64(count);
  greatest = warp_max_u64(greatest);
  if (warp_lane() != 0) return;

  const SamplingTable *table = &args->table;
  table->cluster[row] = events->clusters.cluster[cluster];
  table->sampling[row] = number;
  table->n_cells[row] = (int32_t)count;
  table->energy[row] = finite_float(total_energy);
  table->eta[row] = (float)ratio_or_zero(total_eta, total_size);
  table->phi[row] = (float)wrap_angle_f64(ratio_or_zero(total_phi, total_size));
  table->max_energy[row] = value_in_key(greatest);
  table->max_eta[row] = total_size > 0 ? cells[number_in_key(greatest)].eta : 0;
  table->max_phi[row] = total_size > 0 ? cells[number_in_key(greatest)].phi : 0;
}

STEP void write_samplings_of_cluster(const SamplingArgs *args, int32_t cluster) {
  const MemberRange range = members_of(&args->events.clusters, cluster);
  int32_t row = args->first_row[cluster];
  FOR_SAMPLINGS (number, &args->events, range) write_sampling(args, cluster, number, row++);
}

WARP_KERNEL(write_samplings, SamplingArgs, write_samplings_of_cluster)
