// Cluster moments: segmented reductions over each cluster's cells, in up to three passes, since
// later sums need the centre or the axis. The plain loop is
//
//   for each cluster, and each pass
//     for each of its cells: add the cell's term to every SUM of the pass in moments.def
//     work out what is DERIVED from those sums, and after the last pass every MOMENT
//
// Each pass is compiled with its own rows of moments.def only.
// A warp takes a cluster. For 32 members at a time it writes a table of terms, a thread to each
// member, and then adds them up, a thread to each sum. On the CPU both become vector code. A single
// thread does the arithmetic that follows a pass.
#include "kernels/calo/moments.h"

#include "recoflow/team.h"

// `member` in the definitions.
typedef struct {
  int32_t cell;
  CaloCell geometry;
  float weight, energy, noise;
  bool bad;
  CaloPulse pulse;
} Member;

// `cell` in the definitions.
typedef struct {
#define CELL(Type, name, formula) Type name;
#define LOAD CELL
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

// Members are taken a STRETCH at a time, and padded to whole vectors. Each sum is made of STRANDS
// partial ones, which take the members in turn.
enum { STRETCH = 32, VECTOR_LENGTH = 8, STRANDS = 4 };

// The terms of one sum. An odd length spreads the sums over the banks of a GPU's shared memory.
typedef double Terms[STRETCH + (WARP_WIDTH > 1)];

// A thread has every WARP_WIDTH-th sum.
enum { MOST_OWN_SUMS = (N_FIRST_SUMS + N_SECOND_SUMS + N_THIRD_SUMS) / WARP_WIDTH + 1 };

// As warp_slot, for nth < 32 only, so that gcc sees consecutive places.
FORMULA int own_slot(int32_t nth) { return WARP_SLOTS > 1 ? nth : 0; }

FORMULA uint64_t greater_key(uint64_t a, uint64_t b) { return a > b ? a : b; }

INLINE_STEP Member member_at(const MomentArgs *args, int pass, int32_t row) {
  const CaloReadout *readout = &args->events.readout;
  const ClusterMembers *members = &args->events.members;
  const int32_t coming = row_ahead(row, STRETCH, members->rows.count);
  prefetch(&readout->cells[members->cell[coming]]);
  prefetch(&readout->signals.energy[members->slot[coming]]);
  if (pass == 1) prefetch(&readout->noise[members->cell[coming]]);
  const int32_t cell = members->cell[row], slot = members->slot[row];
  const Member member = {cell,
                         readout->cells[cell],
                         members->weight[row],
                         energy_in(readout, slot),
                         args->plan.cell.noise ? noise_in(readout, slot, cell) : 0,
                         is_bad(readout, slot, cell),
                         pulse_in(readout, slot, cell)};
  return member;
}

// The padding repeats the last member, which changes no greatest key, and has terms of 0.
INLINE_STEP void write_terms(const MomentArgs *args, int pass, int32_t row, MemberRange stretch,
                             Terms *__restrict__ table, Keys *keys) {
  const ClusterValues *cluster = &args->values[row];
  const MomentOptions option = args->options;
  const float seed_phi = args->events.readout.cells[args->events.clusters.seed_cell[row]].phi;
  const int32_t count = stretch.end - stretch.begin;
  const int32_t padded = (count + VECTOR_LENGTH - 1) & -VECTOR_LENGTH;
#define LOAD(Type, name, formula) Type loaded_##name[WARP_SLOTS];
#define GREATEST(its_pass, name, key) uint64_t keys_##name[WARP_SLOTS];
#include "kernels/calo/moments.def"
  FOR_WARP (i, 0, padded) {
    const Member member = member_at(args, pass, stretch.begin + min_i32(i, count - 1));
#define LOAD(Type, name, formula) loaded_##name[own_slot(i)] = (formula);
#include "kernels/calo/moments.def"
  }
  FOR_WARP (i, 0, padded) {
    const uint64_t is_member = -(uint64_t)(i < count);
    CellValues cell;
    int sum = 0;
#define LOAD(Type, name, formula) cell.name = loaded_##name[own_slot(i)];
#define CELL(Type, name, formula) cell.name = (formula);
#define SUM(its_pass, name, term) \
  if ((its_pass) == pass) table[sum++][i] = bits_double(double_bits(term) & is_member);
#define GREATEST(its_pass, name, key) \
  if ((its_pass) == pass) keys_##name[own_slot(i)] = (key);
#include "kernels/calo/moments.def"
  }
  FOR_WARP (i, 0, padded) {
#define GREATEST(its_pass, name, key) \
  if ((its_pass) == pass) keys->name = greater_key(keys->name, keys_##name[own_slot(i)]);
#include "kernels/calo/moments.def"
  }
}

typedef double Strands[STRANDS];

INLINE_STEP void add_terms(Terms *table, int n_sums, int32_t count, Strands *own_sums) {
  for (int32_t first = 0; first < count; first += STRANDS)
    for (int own = 0; own * WARP_WIDTH < n_sums; own++) {
      const double *terms = table[min_i32(own * WARP_WIDTH + warp_lane(), n_sums - 1)] + first;
      VECTOR_LOOP
      for (int strand = 0; strand < STRANDS; strand++) own_sums[own][strand] += terms[strand];
    }
}

FORMULA double total_of(const Strands sum) { return (sum[0] + sum[2]) + (sum[1] + sum[3]); }

INLINE_STEP void store_sums(int pass, Strands *own_sums, const Keys *keys, ClusterValues *cluster) {
  int sum = 0;
#define SUM(its_pass, name, term) \
  if ((its_pass) == pass && sum++ % WARP_WIDTH == warp_lane()) \
    cluster->name = total_of(own_sums[(sum - 1) / WARP_WIDTH]);
#define GREATEST(its_pass, name, key) \
  if ((its_pass) == pass) cluster->name = warp_max_u64(keys->name);
#include "kernels/calo/moments.def"
}

INLINE_STEP void sum_members(const MomentArgs *args, int pass, int n_sums, Terms *table,
                             int32_t row) {
  const MemberRange range = members_of(&args->events.clusters, row);
  Strands own_sums[MOST_OWN_SUMS];
  for (int own = 0; own * WARP_WIDTH < n_sums; own++)
    for (int strand = 0; strand < STRANDS; strand++) own_sums[own][strand] = 0;
  Keys keys = {0};
  for (int32_t first = range.begin; first < range.end; first += STRETCH) {
    const MemberRange stretch = {first, min_i32(first + STRETCH, range.end)};
    write_terms(args, pass, row, stretch, table, &keys);
    warp_sync();
    add_terms(table, n_sums, stretch.end - first, own_sums);
    warp_sync();
  }
  store_sums(pass, own_sums, &keys, &args->values[row]);
}

#define SUM_MEMBERS(args, pass, n_sums, row) \
  GROUP_SHARED ALIGNED(32) Terms tables[BLOCK_WARPS][n_sums]; \
  sum_members(args, pass, n_sums, tables[group_warp()], row)

// The columns of moments that were not chosen are NULL.
STEP void write_moments(const MomentArgs *args, int32_t row) {
  const CaloMoments *columns = &args->moments;
  const ClusterValues *cluster = &args->values[row];
  const MomentOptions option = args->options;
  (void)option;
#define KINEMATIC(Type, name, unit, meaning, formula) \
  columns->name[row] = (Type)finite_float(formula);
#define MOMENT(Type, name, unit, meaning, formula) \
  if (columns->name) columns->name[row] = cluster->weight > 0 ? (Type)finite_float(formula) : 0;
#include "kernels/calo/moments.def"
}

INLINE_STEP void end_pass(const MomentArgs *args, int pass, int32_t row) {
  ClusterValues *cluster = &args->values[row];
  const MomentOptions option = args->options;
  const ClusterValues unused = {0};
#define DERIVED(its_pass, Type, name, formula) \
  if ((its_pass) == pass) cluster->name = args->plan.cluster.name ? (formula) : unused.name;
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
