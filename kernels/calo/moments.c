// Turns the rows of moments.def into kernels. A warp sums over the members of a cluster, and a
// single thread does the arithmetic that follows. Each pass is compiled with its own rows only.
#include "kernels/calo/moments.h"

#include "kernels/calo/teamwork.h"

// `member` in the definitions.
typedef struct {
  int32_t cell, slot;
  float weight, seed_phi;
} Member;

// `cell` in the definitions.
typedef struct {
#define CELL(Type, name, formula) Type name;
#include "kernels/calo/moments.def"
} CellValues;

typedef struct {
#define SUM(pass, name, term) double name[WARP_SLOTS];
#define GREATEST(pass, name, key) uint64_t name;
#include "kernels/calo/moments.def"
} PartialSums;

// The pass is a constant in each kernel, and only then do the rows of the others fall away.
#ifdef __CUDACC__
#define FOR_ONE_PASS STEP
#else
#define FOR_ONE_PASS FORMULA
#endif

#define IS_DUE(its_pass, name) ((its_pass) == pass && args->plan.cluster.name)

FOR_ONE_PASS void start_sums(int pass, PartialSums *partial) {
#define SUM(its_pass, name, term) \
  if ((its_pass) == pass) memset(partial->name, 0, sizeof partial->name);
#define GREATEST(its_pass, name, key) partial->name = 0;
#include "kernels/calo/moments.def"
}

FORMULA uint64_t greater_key(uint64_t a, uint64_t b) { return a > b ? a : b; }

FOR_ONE_PASS void add_member(const MomentArgs *args, int pass, const ClusterValues *cluster,
                             Member member, PartialSums *partial, int slot) {
  const Readout *readout = &args->events.readout;
  const MomentOptions option = args->options;
  CellValues cell = {0};
#define CELL(Type, name, formula) \
  if (args->plan.cell.name) cell.name = (formula);
#define SUM(its_pass, name, term) \
  if (IS_DUE(its_pass, name)) partial->name[slot] += (term);
#define GREATEST(its_pass, name, key) \
  if (IS_DUE(its_pass, name)) partial->name = greater_key(partial->name, key);
#include "kernels/calo/moments.def"
}

// Every lane has the same total, and stores it.
FOR_ONE_PASS void finish_sums(const MomentArgs *args, int pass, PartialSums *partial,
                              ClusterValues *cluster) {
#define SUM(its_pass, name, term) \
  if (IS_DUE(its_pass, name)) cluster->name = warp_sum_f64(partial->name);
#define GREATEST(its_pass, name, key) \
  if (IS_DUE(its_pass, name)) cluster->name = warp_max_u64(partial->name);
#include "kernels/calo/moments.def"
}

FOR_ONE_PASS void sum_members(const MomentArgs *args, int pass, int32_t row) {
  const ClusteredEvents *events = &args->events;
  const CaloMembers *members = &events->members;
  const MemberRange range = members_of(&events->clusters, row);
  const float seed_phi = events->readout.cells[events->clusters.seed_cell[row]].phi;
  PartialSums partial;
  start_sums(pass, &partial);
  FOR_WARP (i, range.begin, range.end) {
    const int32_t coming = row_ahead(i, ROWS_AHEAD, members->rows.count);
    prefetch(&events->readout.cells[members->cell[coming]]);
    prefetch(&events->readout.signals.energy[members->slot[coming]]);
    if (pass == 1) prefetch(&events->readout.noise[members->cell[coming]]);
    const Member member = {members->cell[i], members->slot[i], members->weight[i], seed_phi};
    add_member(args, pass, &args->values[row], member, &partial, warp_slot(i - range.begin));
  }
  finish_sums(args, pass, &partial, &args->values[row]);
}

// The columns of moments that were not chosen are NULL.
STEP void write_moments(const MomentArgs *args, int32_t row) {
  const CaloClusters *columns = &args->events.clusters;
  const ClusterValues *cluster = &args->values[row];
  const MomentOptions option = args->options;
  (void)option;
#define KINEMATIC(Type, name, unit, meaning, formula) \
  columns->name[row] = (Type)finite_float(formula);
#define MOMENT(Type, name, unit, meaning, formula) \
  if (columns->name) columns->name[row] = cluster->weight > 0 ? (Type)finite_float(formula) : 0;
#include "kernels/calo/moments.def"
}

FOR_ONE_PASS void end_pass(const MomentArgs *args, int pass, int32_t row) {
  ClusterValues *cluster = &args->values[row];
  const MomentOptions option = args->options;
#define DERIVED(its_pass, Type, name, formula) \
  if (IS_DUE(its_pass, name)) cluster->name = (formula);
#include "kernels/calo/moments.def"
  if (pass == args->plan.n_passes) write_moments(args, row);
}

STEP void sum_first(const MomentArgs *args, int32_t row) { sum_members(args, 1, row); }
STEP void sum_second(const MomentArgs *args, int32_t row) { sum_members(args, 2, row); }
STEP void sum_third(const MomentArgs *args, int32_t row) { sum_members(args, 3, row); }
STEP void end_first(const MomentArgs *args, int32_t row) { end_pass(args, 1, row); }
STEP void end_second(const MomentArgs *args, int32_t row) { end_pass(args, 2, row); }
STEP void end_third(const MomentArgs *args, int32_t row) { end_pass(args, 3, row); }

WARP_KERNEL(sum_pass_1, MomentArgs, sum_first)
WARP_KERNEL(sum_pass_2, MomentArgs, sum_second)
WARP_KERNEL(sum_pass_3, MomentArgs, sum_third)
ITEM_KERNEL(end_pass_1, MomentArgs, end_first)
ITEM_KERNEL(end_pass_2, MomentArgs, end_second)
ITEM_KERNEL(end_pass_3, MomentArgs, end_third)
