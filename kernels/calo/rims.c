// Counts the cells around each cluster, for its isolation.
#include "kernels/calo/moments.h"
#include "recoflow/team.h"

// A member that looks at the cells around it.
typedef struct {
  int32_t cell;
  MemberRange cluster;
  int32_t stamp;   // its cluster's, below NO_OWNER
  int32_t *owners; // of its event
} BorderCell;

// Whether the member is the first of a cell's neighbours that its cluster owns.
STEP bool is_first_contact(const MomentArgs *args, const BorderCell *member, int32_t cell) {
  for (const int32_t *step = steps_from(args->in_layer, cell).steps;; step++) {
    const int32_t beside = cell + *step;
    if (beside == member->cell) return true;
    if (in_range(member->cluster, member->owners[beside])) return false;
  }
}

// A rim cell counts once for a cluster, however many of its cells it touches. The first cluster to
// reach it stamps it, a free cell in place of an owner; any other counts it at its first contact.
STEP int64_t count_rim_cell(const MomentArgs *args, const BorderCell *member, int32_t cell) {
  const int32_t owner = member->owners[cell];
  int32_t *place = owner < 0 ? &member->owners[cell] : &args->stamps[owner];
  const int32_t stamp = atomic_swap_if_i32(place, NO_OWNER, member->stamp);
  const bool is_new =
      stamp == NO_OWNER || (stamp != member->stamp && is_first_contact(args, member, cell));
  return !is_new ? 0 : owner < 0 ? FREE_RIM_CELL : TAKEN_RIM_CELL;
}

// A bit for each of up to 32 cells that the cluster neither owns nor has stamped.
STEP uint32_t unseen_cells(const BorderCell *member, const int32_t *steps, int32_t count) {
  uint32_t unseen = 0;
  for (int32_t i = 0; i < count; i++) {
    const int32_t owner = member->owners[member->cell + steps[i]];
    unseen |= (uint32_t)((owner != member->stamp) & !in_range(member->cluster, owner)) << i;
  }
  return unseen;
}

STEP void count_rim_of_member(const MomentArgs *args, int32_t row) {
  const ClusteredEvents *events = &args->events;
  const ClusterMembers *members = &events->members;
  const int32_t coming = row_ahead(row, ROWS_AHEAD, members->rows.count);
  prefetch(&args->into_layer.list_of[members->cell[coming]]);
  prefetch(&events->owners[members->slot[coming]]);
  if (!members->owned[row]) return;
  const int32_t cluster = members->cluster_row[row], cell = members->cell[row];
  const BorderCell member = {cell, members_of(&events->clusters, cluster), NO_OWNER - 1 - cluster,
                             events->owners + members->slot[row] - cell};
  const uint8_t *samplings = events->readout.samplings;
  int64_t *rims = args->rims + (int64_t)cluster * events->readout.n_samplings;
  int64_t in_own_sampling = 0;
  const StepList around = steps_from(args->into_layer, cell);
  for (int32_t first = 0; first < around.count; first += 32) {
    const int32_t *steps = around.steps + first;
    uint32_t unseen = unseen_cells(&member, steps, min_i32(around.count - first, 32));
    for (; unseen; unseen &= unseen - 1) {
      const int32_t outside = cell + steps[lowest_bit(unseen)];
      const int64_t counted = count_rim_cell(args, &member, outside);
      if (samplings[outside] == samplings[cell])
        in_own_sampling += counted;
      else
        atomic_add_i64(&rims[samplings[outside]], counted);
    }
  }
  if (in_own_sampling) atomic_add_i64(&rims[samplings[cell]], in_own_sampling);
}

ITEM_KERNEL(count_rims, MomentArgs, count_rim_of_member)
