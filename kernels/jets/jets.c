#include "kernels/jets/jets.h"

#include "recoflow/team.h"

FORMULA uint64_t falling(double pt2) { return ~double_bits(pt2); }

// A key has no room for both pt^2 and a label, so pt^2 is first turned into its rank.
STEP int32_t order_jets(const JetArgs *args, int32_t first, int32_t count) {
  GROUP_SHARED int32_t n_jets;
  const Particle *objects = args->particles.items + first;
  uint64_t *order = args->order + first, *keys = args->keys + first;
  if (group_leader()) n_jets = 0;
  group_sync();
  FOR_GROUP (label, 0, count) {
    args->jet_of[first + label] = -1;
    if (args->merged_into[first + label] != label || objects[label].pt2 < args->least_pt2) continue;
    const int32_t place = atomic_add_i32(&n_jets, 1);
    order[place] = (uint64_t)label;
    keys[place] = falling(objects[label].pt2);
  }
  group_sync();
  group_sort(keys, n_jets);
  FOR_GROUP (i, 0, n_jets)
    order[i] |= (uint64_t)first_at_least(keys, 0, n_jets, falling(objects[order[i]].pt2)) << 32;
  group_sort(order, n_jets);
  return n_jets;
}

STEP void number_event(const JetArgs *args, int32_t event) {
  const int32_t first = args->particles.rows.offsets[event];
  // How far an event got beyond its allowance depends on the back end.
  const bool finished = args->n_distances[event] <= args->allowance;
  const int32_t count = finished ? args->particles.rows.offsets[event + 1] - first : 0;
  const int32_t n_jets = order_jets(args, first, count), *merged_into = args->merged_into + first;
  int32_t *jet_of = args->jet_of + first;
  FOR_GROUP (jet, 0, n_jets) jet_of[(uint32_t)args->order[first + jet]] = jet;
  group_sync();
  int64_t n_constituents = 0;
  FOR_GROUP (label, 0, count) {
    if (merged_into[label] < 0) continue;
    int32_t root = label;
    while (merged_into[root] != root) root = merged_into[root];
    if (root != label) jet_of[label] = jet_of[root];
    n_constituents += jet_of[root] >= 0;
  }
  n_constituents = group_sum_i64(n_constituents);
  if (!group_leader()) return;
  args->jet_counts[event] = n_jets;
  args->constituent_counts[event] = (int32_t)n_constituents;
  atomic_add_i64(&args->totals->n_jets, n_jets);
  atomic_add_i64(&args->totals->n_constituents, n_constituents);
  atomic_add_i64(&args->totals->n_distances,
                 finished ? args->n_distances[event] : args->allowance + 1);
}
GROUP_KERNEL(number_jets, JetArgs, number_event, 256)

STEP void fill_jet(const JetArgs *args, int32_t event, int32_t row, const Particle *jet) {
  const Jets *jets = &args->jets;
  const double pt = sqrt(jet->pt2);
  jets->pt[row] = (float)pt;
  jets->eta[row] = (float)asinh_f64(jet->pz / pt);
  jets->rapidity[row] = (float)jet->rapidity;
  jets->phi[row] = (float)atan2_f64(jet->py, jet->px);
  jets->mass[row] = (float)sqrt(mass2_of(jet));
  jets->energy[row] = (float)jet->energy;
  jets->n_constituents[row] = 0;
  if (!args->densities) return;
  const double subtracted = pt - args->densities[event].rho * args->area;
  jets->pt_subtracted[row] = subtracted > 0 ? (float)subtracted : 0;
}

STEP void fill_event(const JetArgs *args, int32_t event) {
  const int32_t first = args->particles.rows.offsets[event],
                first_jet = args->jets.rows.offsets[event];
  FOR_GROUP (jet, 0, args->jets.rows.offsets[event + 1] - first_jet)
    fill_jet(args, event, first_jet + jet,
             &args->particles.items[first + (int32_t)(uint32_t)args->order[first + jet]]);
  group_sync();
  FOR_GROUP (i, first, args->particles.rows.offsets[event + 1])
    if (args->jet_of[i] >= 0)
      atomic_add_i32(&args->jets.n_constituents[first_jet + args->jet_of[i]], 1);
}
GROUP_KERNEL(fill_jets, JetArgs, fill_event, 256)

// By jet, and then in the order of the particles.
STEP void list_constituents(const JetArgs *args, int32_t event) {
  GROUP_SHARED int32_t count;
  const Constituents *constituents = &args->constituents;
  const int32_t first = args->particles.rows.offsets[event];
  uint64_t *keys = args->keys + first;
  if (group_leader()) count = 0;
  group_sync();
  FOR_GROUP (i, first, args->particles.rows.offsets[event + 1])
    if (args->jet_of[i] >= 0)
      keys[atomic_add_i32(&count, 1)] = (uint64_t)args->jet_of[i] << 32 | (uint32_t)i;
  group_sync();
  group_sort(keys, count);
  FOR_GROUP (i, 0, count) {
    const int32_t row = constituents->rows.offsets[event] + i;
    const Origin origin = args->particles.origins[(uint32_t)keys[i]];
    constituents->jet[row] = (int32_t)(keys[i] >> 32);
    constituents->input[row] = origin.input;
    constituents->row[row] = origin.row;
  }
}
GROUP_KERNEL(fill_constituents, JetArgs, list_constituents, 256)
