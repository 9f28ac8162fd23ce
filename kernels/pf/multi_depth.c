// Multi-depth clusters: nearest-neighbour links between depths, then connected components by
// union-find. The plain loop is
//
//   for each cluster, and each shallower depth, deepest first, until it has a parent
//     its parent is that depth's cluster of least link_distance(), if any is close enough
//   for each tree of such links: merge its clusters
//
// Here the clusters of an event and a depth, a shelf, are binned in eta, and only near bins are
// tried.
#include "kernels/pf/multi_depth.h"

#include "kernels/cells/components.h"
#include "kernels/cells/ranks.h"

// The size of the difference of two azimuths, each between -pi and pi.
FORMULA float phi_distance(float a, float b) {
  const float apart = fabsf(a - b);
  return min_f32(apart, 2 * PI_F32 - apart);
}

STEP int32_t eta_slice(const MultiDepthArgs *args, float eta) {
  const float slice = (eta - args->min_eta) * args->slices_per_eta;
  return (int32_t)min_f32(max_f32(slice, 0.0f), ETA_SLICES - 1);
}

STEP void add_fraction(const MultiDepthArgs *args, int32_t rechit, int32_t cell, float share,
                       FractionSums *sums) {
  const double square = (double)share * (double)args->rechits.energy[rechit];
  sums->energy += (double)share;
  const float time = args->rechits.time[rechit];
  sums->squares += isnan(time) ? 0 : square;
  sums->timed_squares += isnan(time) ? 0 : square * (double)time;
  if (share <= args->position_scales[cell]) return;
  const double weight = (double)log_weight(share / args->position_scales[cell]);
  sums->weight += weight;
  sums->x += weight * (double)args->cells[cell].x;
  sums->y += weight * (double)args->cells[cell].y;
  sums->z += weight * (double)args->cells[cell].z;
  sums->depth += weight * args->cells[cell].depth;
}

// A width is the energy-weighted mean distance of the cluster's cells from its position.
STEP void measure_cluster(const MultiDepthArgs *args, int32_t row) {
  const DepthClusters *clusters = &args->clusters;
  const float eta = clusters->eta[row], phi = clusters->phi[row], energy = clusters->energy[row];
  FractionSums sums = {0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0};
  float eta_spread = 0.0f, phi_spread = 0.0f;
  for (int32_t i = clusters->first_fraction[row]; i < clusters->first_fraction[row + 1]; i++) {
    const int32_t rechit = args->fractions.rechit[i], cell = args->fractions.cell[i];
    const float share = args->fractions.fraction[i] * args->rechits.energy[rechit];
    eta_spread += share * fabsf(args->cells[cell].eta - eta);
    phi_spread += share * phi_distance(args->cells[cell].phi, phi);
    add_fraction(args, rechit, cell, share, &sums);
  }
  const float eta_width = max_f32(args->rules.min_eta_width, eta_spread / energy);
  const float phi_width = max_f32(args->rules.min_phi_width, phi_spread / energy);
  const Footprint footprint = {eta, phi, eta_width * eta_width, phi_width * phi_width};
  args->footprints[row] = footprint;
  args->sums[row] = sums;

  const int32_t shelf = event_of(clusters->rows, row) * args->n_depths + clusters->depth[row];
  atomic_max_i32(&args->widest[shelf], (int32_t)float_bits(footprint.eta_width2));
  args->bin[row] = shelf * ETA_SLICES + eta_slice(args, eta);
  args->rank_in_bin[row] = atomic_add_i32(&args->bin_starts[args->bin[row]], 1);
}

// The order within a bin depends on the threads; the choice of a parent does not depend on it.
STEP void bin_cluster(const MultiDepthArgs *args, int32_t row) {
  const int32_t place = args->bin_starts[args->bin[row]] + args->rank_in_bin[row];
  args->binned[place] = args->footprints[row];
  args->binned_rows[place] = row;
  args->parent[row] = row;
  args->tree_starts[row] = 0;
}

// X + Y, with X = d_eta^2 / (sum of the squared eta widths) and Y the same in phi; or infinity if
// either is not below its limit.
FORMULA float link_distance(const LinkRules *rules, Footprint a, Footprint b) {
  const float d_eta = a.eta - b.eta, d_phi = phi_distance(a.phi, b.phi);
  const float eta_width2 = a.eta_width2 + b.eta_width2, phi_width2 = a.phi_width2 + b.phi_width2;
  const bool close = (d_eta * d_eta < rules->eta_limit * eta_width2) &
                     (d_phi * d_phi < rules->phi_limit * phi_width2);
  return close ? d_eta * d_eta / eta_width2 + d_phi * d_phi / phi_width2 : INFINITY;
}

// The nearest cluster of a shelf, or -1. Of those within the tie band of the nearest, it is the
// most energetic and then the lowest.
STEP int32_t parent_on_shelf(const MultiDepthArgs *args, Footprint child, int32_t shelf) {
  const float widest = bits_float((uint32_t)args->widest[shelf]);
  const float margin = 1.001f; // for rounding
  const float window = margin * sqrtf(args->rules.eta_limit * (child.eta_width2 + widest));
  const int32_t *bin_starts = args->bin_starts + (int64_t)shelf * ETA_SLICES;
  const int32_t begin = bin_starts[eta_slice(args, child.eta - window)];
  const int32_t end = bin_starts[eta_slice(args, child.eta + window) + 1];
  float nearest = INFINITY, second = INFINITY;
  int32_t best = -1;
  for (int32_t i = begin; i < end; i++) {
    const float distance = link_distance(&args->rules, args->binned[i], child);
    second = min_f32(second, max_f32(nearest, distance));
    best = distance < nearest ? i : best;
    nearest = min_f32(nearest, distance);
  }
  if (best < 0) return -1;
  best = args->binned_rows[best];
  const float tied = nearest + args->rules.tie_band, *energy = args->clusters.energy;
  for (int32_t i = begin; i < end && second <= tied; i++) {
    const int32_t row = args->binned_rows[i];
    const bool better = energy[row] > energy[best] || (energy[row] == energy[best] && row < best);
    if (better && link_distance(&args->rules, args->binned[i], child) <= tied) best = row;
  }
  return best;
}

// The deepest candidates win. Items are in bin order, so that neighbouring threads search alike.
STEP void link_cluster(const MultiDepthArgs *args, int32_t place) {
  const int32_t row = args->binned_rows[place], own_shelf = args->bin[row] / ETA_SLICES;
  const int32_t first_shelf = own_shelf - args->clusters.depth[row];
  int32_t parent = -1;
  for (int32_t shelf = own_shelf - 1; shelf >= first_shelf && parent < 0; shelf--)
    parent = parent_on_shelf(args, args->binned[place], shelf);
  if (parent >= 0) join_components(args->parent, parent, row);
}

STEP void label_cluster(const MultiDepthArgs *args, int32_t row) {
  args->label[row] = component_of(args->parent, row);
  args->trees_before[row] = args->label[row] == row;
}

STEP void rank_event(const MultiDepthArgs *args, int32_t event) {
  const int32_t *offsets = args->clusters.rows.offsets;
  rank_rows(args->label, offsets[event], offsets[event + 1], args->tree_starts, args->rank_in_tree);
}

STEP void gather_cluster(const MultiDepthArgs *args, int32_t row) {
  const int32_t label = args->label[row], event = args->bin[row] / ETA_SLICES / args->n_depths;
  args->members[args->tree_starts[label] + args->rank_in_tree[row]] = row;
  args->labelled.multi_depth[row] = label - args->clusters.rows.offsets[event];
  if (label == row) args->labels[args->trees_before[row]] = row;
}

STEP void copy_cluster(const DepthClusters *clusters, int32_t row, const PfMultiDepths *joined,
                       int32_t tree) {
  joined->depth[tree] = (float)clusters->depth[row];
  joined->energy[tree] = clusters->energy[row];
  joined->x[tree] = clusters->x[row];
  joined->y[tree] = clusters->y[row];
  joined->z[tree] = clusters->z[row];
  joined->time[tree] = clusters->time[row];
}

STEP void merge_clusters(const MultiDepthArgs *args, const int32_t *members, int32_t count,
                         int32_t tree) {
  FractionSums sums = args->sums[members[0]];
  for (int32_t nth = 1; nth < count; nth++) {
    const FractionSums more = args->sums[members[nth]];
    sums.energy += more.energy;
    sums.squares += more.squares;
    sums.timed_squares += more.timed_squares;
    sums.weight += more.weight;
    sums.x += more.x;
    sums.y += more.y;
    sums.z += more.z;
    sums.depth += more.depth;
  }
  const PfMultiDepths *joined = &args->joined;
  joined->depth[tree] = (float)(sums.depth / sums.weight);
  joined->energy[tree] = (float)sums.energy;
  joined->x[tree] = (float)(sums.x / sums.weight);
  joined->y[tree] = (float)(sums.y / sums.weight);
  joined->z[tree] = (float)(sums.z / sums.weight);
  joined->time[tree] = (float)(sums.timed_squares / sums.squares);
}

// Members are by rising seed cell, so the lowest wins a tie.
STEP int32_t strongest_seed_cell(const MultiDepthArgs *args, const int32_t *members,
                                 int32_t count) {
  int32_t strongest = 0;
  for (int32_t nth = 0; nth < count; nth++) {
    const int32_t seed = args->fractions.rechit[args->clusters.first_fraction[members[nth]]];
    if (nth == 0 || args->rechits.energy[seed] > args->rechits.energy[strongest]) strongest = seed;
  }
  return args->rechits.cell[strongest];
}

STEP void write_tree(const MultiDepthArgs *args, int32_t tree) {
  const PfMultiDepths *joined = &args->joined;
  const int32_t label = args->labels[tree], *members = args->members + args->tree_starts[label];
  const int32_t count = args->tree_starts[label + 1] - args->tree_starts[label];
  joined->multi_depth[tree] = args->labelled.multi_depth[label];
  joined->n_clusters[tree] = count;
  joined->seed_cell[tree] = strongest_seed_cell(args, members, count);
  if (count == 1)
    copy_cluster(&args->clusters, label, joined, tree);
  else
    merge_clusters(args, members, count, tree);
  joined->eta[tree] = eta_of_point(joined->x[tree], joined->y[tree], joined->z[tree]);
  joined->phi[tree] = atan2_f32(joined->y[tree], joined->x[tree]);
}

// A forest has one link for each cluster that is not a root.
STEP void summarise_event(const MultiDepthArgs *args, int32_t event) {
  const int32_t *rows = args->clusters.rows.offsets + event;
  const int32_t begin = args->trees_before[rows[0]], end = args->trees_before[rows[1]];
  args->counters[event] = (rows[1] - rows[0]) - (end - begin);
  if (event == 0) args->offsets[0] = 0;
  args->offsets[event + 1] = end;
}

ITEM_KERNEL(measure_pf_clusters, MultiDepthArgs, measure_cluster)
ITEM_KERNEL(bin_pf_clusters, MultiDepthArgs, bin_cluster)
ITEM_KERNEL(link_pf_clusters, MultiDepthArgs, link_cluster)
ITEM_KERNEL(label_pf_clusters, MultiDepthArgs, label_cluster)
WARP_KERNEL(rank_pf_clusters, MultiDepthArgs, rank_event)
ITEM_KERNEL(gather_pf_clusters, MultiDepthArgs, gather_cluster)
ITEM_KERNEL(write_multi_depths, MultiDepthArgs, write_tree)
ITEM_KERNEL(summarise_multi_depths, MultiDepthArgs, summarise_event)
