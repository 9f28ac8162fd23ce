// The last step of splitting: the members of each part, and the weights of the shared ones.
#include "kernels/calo/split.h"
#include "recoflow/team.h"

STEP void list_shares_of_row(const SplitArgs *args, int32_t row) {
  const ParentPlan plan = args->plans[args->parents.members.cluster_row[row]];
  const Regrowth *regrowth = &args->regrowth[row];
  const int32_t first = args->sizes.clusters[event_of_row(args, row)];
  const int32_t cell = args->parents.members.cell[row];
  const bool whole = plan.whole_seed >= 0, shared = !whole && regrowth->other >= 0;
  const int32_t part = first + (whole ? plan.first_part : regrowth->part);
  add_entry(&args->gathering, 2 * row, part, row);
  add_entry(&args->gathering, 2 * row + 1, shared ? first + regrowth->other : -1, row);
  if (whole ? cell == plan.whole_seed : regrowth->level == 0) args->protos.seed_cell[part] = cell;
}

ITEM_KERNEL(list_shares, SplitArgs, list_shares_of_row)

// Over the cells that a part does not share: U = sum E, and the centroid sum |E| x / sum |E|.
// U counts as 1 MeV unless it is positive.
STEP void measure_core(const SplitArgs *args, int32_t part) {
  double energy[WARP_SLOTS] = {0}, size[WARP_SLOTS] = {0};
  double x[WARP_SLOTS] = {0}, y[WARP_SLOTS] = {0}, z[WARP_SLOTS] = {0};
  const int32_t first = args->protos.first[part];
  const int32_t parent = args->parents.members.cluster_row[args->gathering.items[first]];
  if (args->plans[parent].n_maxima < 2) return;
  FOR_WARP (i, first, args->protos.first[part + 1]) {
    const int32_t row = args->gathering.items[i];
    if (args->regrowth[row].other >= 0) continue;
    const Vector64 at = position_of(args->parents.readout.cells[args->parents.members.cell[row]]);
    const double own = (double)args->regrowth[row].energy;
    const int slot = warp_slot(i - first);
    energy[slot] += own;
    size[slot] += fabs(own);
    x[slot] += fabs(own) * at.x;
    y[slot] += fabs(own) * at.y;
    z[slot] += fabs(own) * at.z;
  }
  PartCore core = {
      mean_vector(warp_sum_f64(x), warp_sum_f64(y), warp_sum_f64(z), warp_sum_f64(size)),
      warp_sum_f64(energy)};
  if (args->cuts.abs_energy) core.energy = fabs(core.energy);
  if (!(core.energy > 0)) core.energy = 1;
  if (warp_lane() == 0) args->cores[part] = core;
}

WARP_KERNEL(measure_cores, SplitArgs, measure_core)

typedef struct {
  float first, second;
} Shares;

// w_A = U_A / (U_A + rho U_B), where rho = exp((d_A - d_B) / shower_scale) for distances d to the
// centroids. The smaller share comes from its formula, so that it keeps its precision.
FORMULA Shares shares_of(Vector64 at, const PartCore *a, const PartCore *b, float shower_scale) {
  const double largest_exponent = 10;
  const double exponent =
      (length_of(difference(at, a->centroid)) - length_of(difference(at, b->centroid))) /
      (double)shower_scale;
  const double rho =
      exp_f64(fabs(exponent) < largest_exponent ? exponent : copysign(largest_exponent, exponent));
  const double claim_a = a->energy, claim_b = rho * b->energy;
  const float smaller = (float)((claim_a < claim_b ? claim_a : claim_b) / (claim_a + claim_b));
  const Shares shares = {claim_a < claim_b ? smaller : 1 - smaller,
                         claim_a < claim_b ? 1 - smaller : smaller};
  return shares;
}

STEP void weigh_part(const SplitArgs *args, int32_t part) {
  const ProtoClusters *protos = &args->protos;
  FOR_WARP (i, protos->first[part], protos->first[part + 1]) {
    const int32_t row = args->gathering.items[i], cell = args->parents.members.cell[row];
    const Regrowth *regrowth = &args->regrowth[row];
    Shares shares = {1, 0};
    bool is_first = true;
    if (regrowth->other >= 0) {
      const int32_t first_part = args->sizes.clusters[event_of_row(args, row)];
      const PartCore *cores = args->cores + first_part;
      shares = shares_of(position_of(args->parents.readout.cells[cell]), &cores[regrowth->part],
                         &cores[regrowth->other], args->cuts.shower_scale);
      is_first = part == first_part + regrowth->part;
    }
    protos->cell[i] = cell;
    protos->weight[i] = is_first ? shares.first : shares.second;
    protos->owned[i] = is_first == (shares.first >= shares.second);
  }
}

WARP_KERNEL(weigh_shares, SplitArgs, weigh_part)
