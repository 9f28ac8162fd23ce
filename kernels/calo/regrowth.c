// The second step of splitting: a team grows the parts of a parent from its maxima.
#include "kernels/calo/split.h"
#include "recoflow/team.h"

// What the team shares.
typedef struct {
  int32_t queued, shared;
  int32_t rest_row, rest_part;
} Progress;

typedef struct {
  int32_t event;
  MemberRange rows;
  const int32_t *owners; // of its event
  int32_t *queue;        // its rows in the order of their assignment
  Progress *progress;
} Parent;

typedef enum {
  SOLE_CELLS_CLAIM,
  SHARED_CELLS_BID, // so that those of the lowest level alone may claim
  SHARED_CELLS_CLAIM,
} Sweep;

// `best` becomes the claimant of most energy. Every other claimant loses to a better one exactly
// once, and so the best one from another part than the winner's ends up as the rival.
STEP void claim_row(const SplitArgs *args, const Parent *parent, Sweep sweep, int32_t claimant_row,
                    const Regrowth *claimant, int32_t row) {
  Regrowth *target = &args->regrowth[row];
  if (sweep != SOLE_CELLS_CLAIM) {
    const uint64_t seniority = (uint64_t)(INT32_MAX - claimant->level);
    if (sweep == SHARED_CELLS_BID) atomic_max_u64(&target->rival, seniority);
    if (sweep == SHARED_CELLS_BID || seniority < target->rival) return;
  }
  const uint64_t claim = ranking_key(claimant->energy, claimant_row);
  const uint64_t earlier = atomic_max_u64(&target->best, claim);
  if (earlier == 0)
    parent->queue[atomic_add_i32(&parent->progress->queued, 1)] = row;
  else if (sweep == SOLE_CELLS_CLAIM && args->cuts.share_border_cells &&
           args->regrowth[number_in_key(earlier)].part != claimant->part)
    atomic_max_u64(&target->rival, earlier < claim ? earlier : claim);
}

// The sole or the shared cells of a stretch of the queue turn to their unassigned neighbours.
STEP void sweep_queue(const SplitArgs *args, const Parent *parent, Sweep sweep, int32_t begin,
                      int32_t end) {
  FOR_GROUP (task, begin * THREADS_PER_CELL, end * THREADS_PER_CELL) {
    const int32_t claimant_row = parent->queue[task / THREADS_PER_CELL];
    const Regrowth claimant = args->regrowth[claimant_row];
    if ((claimant.other < 0) != (sweep == SOLE_CELLS_CLAIM)) continue;
    const int32_t cell = args->parents.members.cell[claimant_row];
    FOR_NEIGHBOURS (step, args->spreading, cell, task % THREADS_PER_CELL, THREADS_PER_CELL) {
      const int32_t row = parent->owners[cell + *step];
      if (in_range(parent->rows, row) && args->regrowth[row].level < 0)
        claim_row(args, parent, sweep, claimant_row, &claimant, row);
    }
  }
}

STEP void assign_row(const SplitArgs *args, const Parent *parent, Sweep sweep, int32_t row) {
  Regrowth *target = &args->regrowth[row];
  const Regrowth *best = &args->regrowth[number_in_key(target->best)];
  target->level = best->level + 1;
  target->part = best->part;
  if (sweep == SHARED_CELLS_CLAIM)
    target->other = best->other;
  else if (target->rival)
    target->other = args->regrowth[number_in_key(target->rival)].part;
  if (target->other >= 0) atomic_add_i32(&parent->progress->shared, 1);
}

// Spreads from the first `assigned` rows of the queue until it stops, and returns the new length.
STEP int32_t spread_parts(const SplitArgs *args, const Parent *parent, Sweep sweep,
                          int32_t assigned) {
  const int32_t size = parent->rows.end - parent->rows.begin;
  for (int32_t frontier = 0; frontier < assigned && assigned < size;) {
    sweep_queue(args, parent, sweep, frontier, assigned);
    group_sync();
    frontier = assigned;
    assigned = parent->progress->queued;
    FOR_GROUP (i, frontier, assigned) assign_row(args, parent, sweep, parent->queue[i]);
    group_sync();
  }
  return assigned;
}

// What no maximum reached is one more part, named after its highest cell.
STEP void gather_rest(const SplitArgs *args, const Parent *parent) {
  Progress *progress = parent->progress;
  if (group_leader()) {
    progress->rest_row = -1;
    progress->rest_part = atomic_add_i32(&args->sizes.clusters[parent->event], 1);
    count_in_event(args, parent->event, COUNT_REST_CLUSTERS, 1);
  }
  group_sync();
  FOR_GROUP (row, parent->rows.begin, parent->rows.end) {
    if (args->regrowth[row].level >= 0) continue;
    args->regrowth[row].part = progress->rest_part;
    atomic_max_i32(&progress->rest_row, row);
  }
  group_sync();
  if (group_leader()) args->regrowth[progress->rest_row].level = 0;
}

STEP void regrow_parent(const SplitArgs *args, const Parent *parent, ParentPlan plan) {
  Progress *progress = parent->progress;
  if (group_leader()) {
    progress->queued = plan.n_maxima;
    progress->shared = 0;
  }
  FOR_GROUP (i, 0, plan.n_maxima) {
    args->regrowth[parent->queue[i]].level = 0;
    args->regrowth[parent->queue[i]].part = plan.first_part + i;
  }
  FOR_GROUP (row, parent->rows.begin, parent->rows.end)
    prefetch_list(args->spreading, args->parents.members.cell[row]);
  group_sync();

  const int32_t size = parent->rows.end - parent->rows.begin;
  int32_t assigned = spread_parts(args, parent, SOLE_CELLS_CLAIM, plan.n_maxima);
  if (plan.n_maxima > 1 && assigned < size) {
    sweep_queue(args, parent, SHARED_CELLS_BID, 0, assigned);
    group_sync();
    assigned = spread_parts(args, parent, SHARED_CELLS_CLAIM, assigned);
  }
  if (assigned < size) gather_rest(args, parent);
  if (!group_leader()) return;
  atomic_add_i32(&args->sizes.members[parent->event], progress->shared);
  count_in_event(args, parent->event, COUNT_SHARED_CELLS, progress->shared);
}

STEP void regrow_parents_in_turn(const SplitArgs *args, int32_t team) {
  GROUP_SHARED Progress progress;
  const ClusteredEvents *parents = &args->parents;
  FOR_WORK (i, args->regrown_parents, team) {
    const int32_t cluster = args->regrown_parents.items[i];
    const MemberRange rows = members_of(&parents->clusters, cluster);
    const int32_t event = event_of_row(args, rows.begin);
    const Parent parent = {event, rows, parents->owners + event * parents->readout.n_cells,
                           args->queue + rows.begin, &progress};
    regrow_parent(args, &parent, args->plans[cluster]);
  }
}

GROUP_KERNEL(regrow_parents, SplitArgs, regrow_parents_in_turn, 256)
