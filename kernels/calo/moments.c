// Turns the rows of moments.def into kernels. Each pass is compiled with its own rows only.
//
// A warp takes a cluster. For 32 members at a time it writes a table of terms, a thread to each
// member, and then adds up the columns, a thread to each sum: so sums run in the members' order.
// A single thread does the arithmetic that follows a pass.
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
#define GREATEST(pass, name, key) uint64_t name;
#include "kernels/calo/moments.def"
} Keys;

enum {
  N_FIRST_SUMS = 0
#define SUM(pass, name, term) +((pass) == 1)
#include "kernels/calo/moments.def"
  ,
  N_SECOND_SUMS = 0
#define SUM(pass, name, term) +((pass) == 2)
#include "kernels/calo/moments.def"
  ,
  N_THIRD_SUMS = 0
#define SUM(pass, name, term) +((pass) == 3)
#include "kernels/calo/moments.def"
};

enum { TABLE_ROWS = 32 };

// Odd on the GPU, so that a column crosses all banks of shared memory; whole vectors on the CPU.
#define TABLE_WIDTH(n_sums) (WARP_WIDTH > 1 ? (n_sums) | 1 : ((n_sums) + 3) & ~3)

// A thread has every WARP_WIDTH-th sum.
enum { MOST_OWN_SUMS = (N_FIRST_SUMS + N_SECOND_SUMS + N_THIRD_SUMS + 3) / WARP_WIDTH + 1 };

// The pass is a constant in each kernel, and only then do the rows of the others fall away.
#ifdef __CUDACC__
#define FOR_ONE_PASS STEP
#else
#define FOR_ONE_PASS FORMULA
#endif

#define IS_DUE(its_pass, name) ((its_pass) == pass && args->plan.cluster.name)

FORMULA uint64_t greater_key(uint64_t a, uint64_t b) { return a > b ? a : b; }

FOR_ONE_PASS void write_terms(const MomentArgs *args, int pass, const ClusterValues *cluster,
                              Member member, double *__restrict__ terms, Keys *keys) {
  const Readout *readout = &args->events.readout;
  const MomentOptions option = args->options;
  const CellValues unused = {0};
  CellValues cell;
#define CELL(Type, name, formula) cell.name = args->plan.cell.name ? (formula) : unused.name;
#define SUM(its_pass, name, term) \
  if ((its_pass) == pass) *terms++ = args->plan.cluster.name ? (term) : 0;
#define GREATEST(its_pass, name, key) \
  if (IS_DUE(its_pass, name)) keys->name = greater_key(keys->name, key);
#include "kernels/calo/moments.def"
}

FOR_ONE_PASS void store_sums(const MomentArgs *args, int pass, const double *own_sums,
                             const Keys *keys, ClusterValues *cluster) {
  int column = 0;
#define SUM(its_pass, name, term) \
  if ((its_pass) == pass && column++ % WARP_WIDTH == warp_lane()) \
    cluster->name = own_sums[(column - 1) / WARP_WIDTH];
#define GREATEST(its_pass, name, key) \
  if (IS_DUE(its_pass, name)) cluster->name = warp_max_u64(keys->name);
#include "kernels/calo/moments.def"
}

FOR_ONE_PASS Member member_at(const ClusteredEvents *events, int pass, int32_t row,
                              float seed_phi) {
  const CaloMembers *members = &events->members;
  const int32_t coming = row_ahead(row, ROWS_AHEAD, members->rows.count);
  prefetch(&events->readout.cells[members->cell[coming]]);
  prefetch(&events->readout.signals.energy[members->slot[coming]]);
  if (pass == 1) prefetch(&events->readout.noise[members->cell[coming]]);
  const Member member = {members->cell[row], members->slot[row], members->weight[row], seed_phi};
  return member;
}

FOR_ONE_PASS void sum_members(const MomentArgs *args, int pass, int n_sums, double *table,
                              int32_t row) {
  const ClusteredEvents *events = &args->events;
  const MemberRange range = members_of(&events->clusters, row);
  const float seed_phi = events->readout.cells[events->clusters.seed_cell[row]].phi;
  const int width = TABLE_WIDTH(n_sums);
  double own_sums[MOST_OWN_SUMS] = {0};
  Keys keys = {0};
  for (int32_t first = range.begin; first < range.end; first += TABLE_ROWS) {
    const int32_t count = min_i32(range.end - first, TABLE_ROWS);
    FOR_WARP (i, 0, count) {
      write_terms(args, pass, &args->values[row], member_at(events, pass, first + i, seed_phi),
                  table + i * width, &keys);
      for (int spare = n_sums; spare < width; spare++) table[i * width + spare] = 0;
    }
    warp_sync();
    for (int32_t i = 0; i < count; i++)
      for (int own = 0; own * WARP_WIDTH < width; own++)
        own_sums[own] += table[i * width + min_i32(own * WARP_WIDTH + warp_lane(), width - 1)];
    warp_sync();
  }
  store_sums(args, pass, own_sums, &keys, &args->values[row]);
}

#define SUM_MEMBERS(args, pass, n_sums, row) \
  GROUP_SHARED double tables[BLOCK_WARPS][TABLE_ROWS * TABLE_WIDTH(n_sums)]; \
  sum_members(args, pass, n_sums, tables[group_warp()], row)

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

STEP void sum_first(const MomentArgs *args, int32_t row) {
  SUM_MEMBERS(args, 1, N_FIRST_SUMS, row);
}
STEP void sum_second(const MomentArgs *args, int32_t row) {
  SUM_MEMBERS(args, 2, N_SECOND_SUMS, row);
}
STEP void sum_third(const MomentArgs *args, int32_t row) {
  SUM_MEMBERS(args, 3, N_THIRD_SUMS, row);
}
STEP void end_first(const MomentArgs *args, int32_t row) { end_pass(args, 1, row); }
STEP void end_second(const MomentArgs *args, int32_t row) { end_pass(args, 2, row); }
STEP void end_third(const MomentArgs *args, int32_t row) { end_pass(args, 3, row); }

WARP_KERNEL(sum_pass_1, MomentArgs, sum_first)
WARP_KERNEL(sum_pass_2, MomentArgs, sum_second)
WARP_KERNEL(sum_pass_3, MomentArgs, sum_third)
ITEM_KERNEL(end_pass_1, MomentArgs, end_first)
ITEM_KERNEL(end_pass_2, MomentArgs, end_second)
ITEM_KERNEL(end_pass_3, MomentArgs, end_third)
