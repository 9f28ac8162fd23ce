// Finds each true particle's hits, and chooses the reference particles.
#include "kernels/validation/validation.h"
#include "recoflow/maths.h"

// ---- From a particle's identifier to its row: one open hash table for each event ----

typedef struct {
  int32_t *slots;
  int64_t size, at;
} Probe;

STEP Probe start_probe(const ValidationArgs *args, int32_t event, int64_t identifier) {
  const int32_t *offsets = args->particles.rows.offsets;
  const uint64_t size = 2 * (uint64_t)(offsets[event + 1] - offsets[event]);
  const uint64_t mixed = ((uint64_t)identifier * 0x9e3779b97f4a7c15u) >> 32;
  const Probe probe = {args->slots + 2 * (int64_t)offsets[event], (int64_t)size,
                       (int64_t)((mixed * size) >> 32)};
  return probe;
}

STEP void step_probe(Probe *probe) { probe->at = probe->at + 1 < probe->size ? probe->at + 1 : 0; }

STEP void enter_particle(const ValidationArgs *args, int32_t row) {
  Probe probe =
      start_probe(args, event_of(args->particles.rows, row), args->particles.particle[row]);
  while (atomic_swap_if_i32(&probe.slots[probe.at], -1, row) >= 0) step_probe(&probe);
}

STEP int32_t find_particle(const ValidationArgs *args, int32_t event, int64_t identifier) {
  Probe probe = start_probe(args, event, identifier);
  if (probe.size == 0) return -1;
  for (;; step_probe(&probe)) {
    const int32_t row = probe.slots[probe.at];
    if (row < 0 || args->particles.particle[row] == identifier) return row;
  }
}

// ---- The steps ----

STEP bool is_wanted(const ValidationArgs *args, int32_t row, const ParticleFacts *facts) {
  const TrueParticles *particles = &args->particles;
  const ValidationCuts *cuts = &args->cuts;
  const float x = particles->vx ? particles->vx[row] : 0;
  const float y = particles->vy ? particles->vy[row] : 0;
  const bool secondary = particles->secondary && particles->secondary[row];
  if (particles->n_hits && particles->n_hits[row] < cuts->reference_min_hits) return false;
  return (!particles->charge || particles->charge[row] != 0) &&
         (cuts->reference_secondaries || !secondary) && facts->pt > cuts->reference_min_pt &&
         fabsf(facts->eta) < cuts->reference_max_eta &&
         sqrtf(x * x + y * y) <= cuts->reference_max_radius;
}

STEP void describe_particle(const ValidationArgs *args, int32_t row) {
  const TrueParticles *particles = &args->particles;
  ParticleFacts facts = {0, 0, 0, 0, 0, 0, 0, NO_TRACK, false};
  if (particles->pt && particles->eta && particles->phi) {
    facts.pt = particles->pt[row];
    facts.eta = particles->eta[row];
    facts.phi = wrap_angle_f32(particles->phi[row]);
  } else {
    const float px = particles->px[row], py = particles->py[row];
    facts.pt = sqrtf(px * px + py * py);
    facts.eta = facts.pt > 0 ? asinh_f32(particles->pz[row] / facts.pt) : INFINITY;
    facts.phi = atan2_f32(py, px);
  }
  facts.wanted = is_wanted(args, row, &facts);
  args->facts[row] = facts;
  args->hit_starts[row] = 0;
  if (args->hit_owners) enter_particle(args, row);
}
ITEM_KERNEL(describe_particles, ValidationArgs, describe_particle)

STEP void find_hit_owner(const ValidationArgs *args, int32_t hit) {
  const int32_t owner = find_particle(args, args->hits.event_row[hit], args->hits.particle[hit]);
  args->hit_owners[hit] = owner;
  if (owner < 0) return;
  atomic_add_i32(&args->facts[owner].n_true_hits, 1);
  if (args->facts[owner].wanted) atomic_add_i32(&args->hit_starts[owner], 1);
}
ITEM_KERNEL(find_hit_owners, ValidationArgs, find_hit_owner)

STEP void list_particle_hit(const ValidationArgs *args, int32_t hit) {
  const int32_t owner = args->hit_owners[hit];
  if (owner < 0 || !args->facts[owner].wanted) return;
  const int32_t nth = atomic_add_i32(&args->facts[owner].hits_listed, 1);
  args->particle_hits.hit_row[args->hit_starts[owner] + nth] = hit;
}
ITEM_KERNEL(list_particle_hits, ValidationArgs, list_particle_hit)

STEP void sort_few(int32_t *values, int32_t count) {
  for (int32_t i = 1, j; i < count; i++) {
    const int32_t value = values[i];
    for (j = i; j > 0 && values[j - 1] > value; j--) values[j] = values[j - 1];
    values[j] = value;
  }
}

STEP void choose_reference(const ValidationArgs *args, int32_t row) {
  ParticleFacts *facts = &args->facts[row];
  bool chosen = facts->wanted;
  if (chosen && args->hit_owners) {
    int32_t *hits = args->particle_hits.hit_row + args->hit_starts[row];
    sort_few(hits, facts->hits_listed);
    for (int32_t i = 0; i < facts->hits_listed; i++)
      facts->n_layers += i == 0 || args->hits.layer[hits[i]] != args->hits.layer[hits[i - 1]];
    chosen = facts->n_layers >= args->cuts.reference_min_layers &&
             facts->n_true_hits >= args->cuts.reference_min_true_hits;
  }
  args->reference_starts[row] = chosen;
}
ITEM_KERNEL(choose_references, ValidationArgs, choose_reference)

STEP void mark_reference_hit(const ValidationArgs *args, int32_t hit) {
  const int32_t owner = args->hit_owners[hit];
  args->owners.reference_row[hit] =
      owner >= 0 && is_reference(args, owner) ? args->reference_starts[owner] : -1;
}
ITEM_KERNEL(mark_reference_hits, ValidationArgs, mark_reference_hit)
