#include "kernels/calo/clusters.h"

#include "kernels/calo/vector.h"
#include "recoflow/team.h"

// ---- Gathering ----

STEP void place_entry(const Gathering *gathering, int32_t number) {
  const Entry entry = gathering->entries[number];
  if (entry.proto >= 0)
    gathering->unsorted[gathering->first[entry.proto] + entry.place] = (uint64_t)entry.item;
}

ITEM_KERNEL(place_entries, Gathering, place_entry)

// Many lists come in order. In a short one it is quickest for each item to count those below it.
STEP void sort_items_of_proto(const Gathering *gathering, int32_t proto) {
  enum { SHORT_LIST = 1024, STRIDE = 8 };
  GROUP_SHARED int32_t list[SHORT_LIST];
  const int32_t first = gathering->first[proto], count = gathering->first[proto + 1] - first;
  uint64_t *unsorted = gathering->unsorted + first;
  int32_t *items = gathering->items + first;
  int32_t n_falls = 0;
  FOR_GROUP (i, 1, count) n_falls += (int32_t)unsorted[i] < (int32_t)unsorted[i - 1];
  const bool in_order = !group_any(n_falls > 0);
  if (in_order || count > SHORT_LIST) {
    if (!in_order) group_sort(unsorted, count);
    FOR_GROUP (i, 0, count) items[i] = (int32_t)unsorted[i];
    return;
  }
  const int32_t padded = (count + STRIDE - 1) / STRIDE * STRIDE;
  FOR_GROUP (i, 0, padded) list[i] = i < count ? (int32_t)unsorted[i] : INT32_MAX;
  group_sync();
  FOR_GROUP (i, 0, count) {
    const int32_t own = (int32_t)unsorted[i];
    int32_t below = 0;
    for (int32_t other = 0; other < padded; other++) below += list[other] < own;
    items[below] = own;
  }
}

GROUP_KERNEL(sort_items, Gathering, sort_items_of_proto, 128)

STEP void scan_sizes(const EventSizes *sizes, int32_t only_item) {
  (void)only_item;
  const int32_t n_clusters = group_scan(sizes->clusters, sizes->n_events, 0);
  const int32_t n_members = group_scan(sizes->members, sizes->n_events, 0);
  if (!group_leader()) return;
  sizes->totals[0] = sizes->clusters[sizes->n_events] = n_clusters;
  sizes->totals[1] = sizes->members[sizes->n_events] = n_members;
}

GROUP_KERNEL(scan_event_sizes, EventSizes, scan_sizes, 128)

// ---- Kinematics ----

typedef struct {
  int32_t count;
  int32_t count_to_end; // with those of all later clusters
  int32_t first_slot;   // of the event
  int32_t seed_cell;
  const int32_t *cell;
  const float *weight; // NULL if all are 1
} MemberList;

STEP KinematicSums sum_members(const CaloReadout *readout, MemberList list) {
  double energy[WARP_SLOTS] = {0}, size[WARP_SLOTS] = {0};
  double eta[WARP_SLOTS] = {0}, phi[WARP_SLOTS] = {0};
  const float seed_phi = readout->cells[list.seed_cell].phi;
  FOR_WARP (i, 0, list.count) {
    const int32_t coming = list.cell[row_ahead(i, ROWS_AHEAD, list.count_to_end)];
    prefetch(&readout->cells[coming]);
    prefetch(&readout->signals.energy[list.first_slot + coming]);
    const CaloCell *cell = &readout->cells[list.cell[i]];
    const double share = (double)(list.weight ? list.weight[i] : 1) *
                         (double)energy_in(readout, list.first_slot + list.cell[i]);
    energy[warp_slot(i)] += share;
    size[warp_slot(i)] += fabs(share);
    eta[warp_slot(i)] += fabs(share) * (double)cell->eta;
    phi[warp_slot(i)] += fabs(share) * azimuth_near(cell->phi, seed_phi);
  }
  const KinematicSums sums = {warp_sum_f64(energy), warp_sum_f64(size), warp_sum_f64(eta),
                              warp_sum_f64(phi)};
  return sums;
}

// energy = sum w E. With a = w |E|: eta = sum a eta / sum a, phi likewise, et = energy / cosh(eta).
FORMULA Kinematics kinematics_of(KinematicSums sums) {
  const double eta = ratio_or_zero(sums.eta, sums.size), phi = ratio_or_zero(sums.phi, sums.size);
  const Kinematics kinematics = {finite_float(sums.energy),
                                 finite_float(sums.energy / cosh_f64(eta)), (float)eta,
                                 (float)wrap_angle_f64(phi)};
  return kinematics;
}

STEP void write_kinematics(const CaloClusters *clusters, int32_t row, Kinematics kinematics) {
  clusters->energy[row] = kinematics.energy;
  clusters->et[row] = kinematics.et;
  clusters->eta[row] = kinematics.eta;
  clusters->phi[row] = kinematics.phi;
}

// ---- From proto-clusters to tables ----

#define CUT_KEY UINT64_MAX

STEP void measure_proto(const PublishArgs *args, int32_t proto) {
  const ProtoClusters *protos = &args->protos;
  const int32_t first = protos->first[proto];
  const MemberList list = {protos->first[proto + 1] - first,
                           protos->n_members - first,
                           event_of(protos->rows, proto) * args->readout.n_cells,
                           protos->seed_cell[proto],
                           protos->cell + first,
                           protos->weight ? protos->weight + first : NULL};
  const KinematicSums sums = sum_members(&args->readout, list);
  if (warp_lane() == 0) args->sums[proto] = sums;
}

WARP_KERNEL(measure_protos, PublishArgs, measure_proto)

// Returns the key by which it is ranked.
STEP uint64_t judge_proto(const PublishArgs *args, int32_t proto) {
  const Kinematics kinematics = kinematics_of(args->sums[proto]);
  const bool kept =
      !args->cut.applies || passes_cluster_cut(args->cut, args->sums[proto].size, kinematics.et);
  args->kinematics[proto] = kinematics;
  return kept ? ~ranking_key(kinematics.et, args->protos.seed_cell[proto]) : CUT_KEY;
}

STEP int32_t keys_below(const uint64_t *sorted, int32_t count, uint64_t key) {
  int32_t low = 0;
  while (count > 0) {
    const int32_t half = count / 2;
    const bool above = sorted[low + half] < key;
    low += above ? half + 1 : 0;
    count = above ? count - half - 1 : half;
  }
  return low;
}

// Numbers an event's clusters by falling et, with ties to the higher seed cell.
STEP void rank_protos_of_event(const PublishArgs *args, int32_t event) {
  enum { SHARED_KEYS = 4096 };
  GROUP_SHARED uint64_t shared_keys[SHARED_KEYS];
  const int32_t begin = args->protos.rows.offsets[event];
  const int32_t count = args->protos.rows.offsets[event + 1] - begin;
  uint64_t *keys = args->keys + begin;
  const int32_t *first = args->protos.first + begin;
  uint64_t *sorted = count <= SHARED_KEYS ? shared_keys : args->sorted_keys + begin;
  FOR_GROUP (i, 0, count) sorted[i] = keys[i] = judge_proto(args, begin + i);
  group_sort(sorted, count);

  FOR_GROUP (i, 0, count) {
    const int32_t rank = keys[i] == CUT_KEY ? -1 : keys_below(sorted, count, keys[i]);
    args->rank[begin + i] = rank;
    if (rank >= 0) args->member_start[begin + rank] = first[i + 1] - first[i];
  }
  const int32_t n_kept = keys_below(sorted, count, CUT_KEY);
  const int32_t n_members = group_scan(args->member_start + begin, n_kept, 0);
  if (!group_leader()) return;
  int64_t *counters = args->counters + (int64_t)event * args->n_counters;
  counters[COUNT_MEMBERS] = n_members;
  if (!args->cut.applies) return;
  counters[COUNT_CUT_CLUSTERS] = count - n_kept;
  args->kept.clusters[event] = n_kept;
  args->kept.members[event] = n_members;
}

GROUP_KERNEL(rank_protos, PublishArgs, rank_protos_of_event, 1024)

STEP void write_cluster(const PublishArgs *args, int32_t proto) {
  const ProtoClusters protos = args->protos;
  const CaloMembers members = args->members;
  const int32_t rank = args->rank[proto];
  if (rank < 0) return;
  const int32_t event = event_of(protos.rows, proto);
  const int32_t row = args->kept.clusters[event] + rank;
  const int32_t from = protos.first[proto], count = protos.first[proto + 1] - from;
  const int32_t to =
      args->kept.members[event] + args->member_start[protos.rows.offsets[event] + rank];
  const int32_t first_slot = event * args->readout.n_cells;
  // Few columns at a time, or gcc gives up on vector code.
  FOR_WARP (i, 0, count) {
    const int32_t cell = protos.cell[from + i];
    members.cell[to + i] = cell;
    members.slot[to + i] = first_slot + cell;
  }
  FOR_WARP (i, 0, count) {
    members.cluster[to + i] = rank;
    members.cluster_row[to + i] = row;
    members.weight[to + i] = protos.weight ? protos.weight[from + i] : 1;
  }
  FOR_WARP (i, 0, count) members.owned[to + i] = protos.owned ? protos.owned[from + i] : 1;
  if (warp_lane() != 0) return;
  args->clusters.cluster[row] = rank;
  args->clusters.seed_cell[row] = protos.seed_cell[proto];
  args->clusters.n_cells[row] = count;
  args->clusters.first_member[row] = to;
  write_kinematics(&args->clusters, row, args->kinematics[proto]);
}

WARP_KERNEL(write_clusters, PublishArgs, write_cluster)

// ---- Finished tables ----

STEP void mark_owner(const ClusteredEvents *events, int32_t row) {
  if (events->members.owned[row]) events->owners[events->members.slot[row]] = row;
}

ITEM_KERNEL(mark_owners, ClusteredEvents, mark_owner)

// The member with the greatest w |E|.
STEP int32_t hottest_cell(const ClusteredEvents *events, MemberRange range) {
  const ClusterMembers *members = &events->members;
  uint64_t best = 0;
  FOR_WARP (i, range.begin, range.end) {
    const float size = members->weight[i] * fabsf(energy_in(&events->readout, members->slot[i]));
    const uint64_t key = ranking_key(size, members->cell[i]);
    if (key > best) best = key;
  }
  return number_in_key(warp_max_u64(best));
}

STEP void adopt_cluster(const AdoptArgs *args, int32_t row) {
  const ClusteredEvents *events = &args->events;
  const ClusterMembers *members = &events->members;
  const MemberRange range = members_of(&events->clusters, row);
  const int32_t given_seed = events->clusters.seed_cell[row];
  const MemberList list = {range.end - range.begin,
                           members->rows.count - range.begin,
                           members->slot[range.begin] - members->cell[range.begin],
                           given_seed >= 0 ? given_seed : hottest_cell(events, range),
                           members->cell + range.begin,
                           members->weight + range.begin};
  const Kinematics kinematics = kinematics_of(sum_members(&events->readout, list));
  if (warp_lane() != 0) return;
  args->adopted.seed_cell[row] = list.seed_cell;
  write_kinematics(&args->adopted, row, kinematics);
}

WARP_KERNEL(adopt_clusters, AdoptArgs, adopt_cluster)
