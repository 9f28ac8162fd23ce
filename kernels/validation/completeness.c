// How much of its particle a track holds: hit efficiency, holes and the double-majority rule.
#include "kernels/validation/bins.h"

// ---- Tracks ----

STEP int32_t hits_owned(const ValidationArgs *args, int32_t track, int32_t particle) {
  const int32_t *hits = args->track_hits.hit_row + args->tracks.first_hit[track];
  int32_t owned = 0;
  for (int32_t i = 0; i < args->tracks.n_hits[track]; i++)
    owned += args->hit_owners[hits[i]] == particle;
  return owned;
}

// The particle that has more than half of the track's hits, and more than half of its own on it.
STEP int32_t double_majority_of(const ValidationArgs *args, int32_t track) {
  const int32_t n_hits = args->tracks.n_hits[track], majority = n_hits / 2 + 1;
  const int32_t owner =
      owner_of_most(args->hit_owners, args->track_hits.hit_row + args->tracks.first_hit[track],
                    n_hits, (double)majority / n_hits);
  return owner >= 0 && 2 * hits_owned(args, track, owner) > args->facts[owner].n_true_hits ? owner
                                                                                           : -1;
}

STEP void weigh_track(const ValidationArgs *args, int32_t track) {
  const ScoredTracks *tracks = &args->tracks;
  const int32_t owner = args->track_owners[track];
  const int32_t owned = owner >= 0 ? hits_owned(args, track, owner) : 0;
  const int32_t doubly = is_good_enough(args, track) ? double_majority_of(args, track) : -1;
  if (owner >= 0)
    atomic_max_u64(&args->fullest_tracks[owner], (uint64_t)owned << 32 | ~(uint32_t)track);
  if (doubly >= 0) atomic_max_i32(&args->facts[doubly].has_double_majority, 1);
  args->matches.n_own_hits[track] = owner >= 0 ? owned : -1;
  args->matches.double_majority[track] = doubly >= 0;
  if (!args->matches.counted[track]) return;
  const Bins bins =
      bins_of(args, &args->hit_figures, tracks->pt[track], tracks->eta[track], tracks->phi[track]);
  tally_whole(args, &bins, FIGURE_DOUBLE_MAJORITY_FAKE_RATE, doubly < 0);
  for (int32_t i = 0; owner >= 0 && i < tracks->n_hits[track]; i++)
    tally_whole(args, &bins, FIGURE_HIT_PURITY, i < owned);
}
ITEM_KERNEL(weigh_tracks, ValidationArgs, weigh_track)

// ---- Reference particles ----

STEP bool is_on_track(const ValidationArgs *args, int32_t track, int32_t hit) {
  const int32_t *hits = args->track_hits.hit_row + args->tracks.first_hit[track];
  for (int32_t i = 0; i < args->tracks.n_hits[track]; i++)
    if (hits[i] == hit) return true;
  return false;
}

// One of a particle's layers. The squared distance of its nearest hit from where the particle was
// made puts the layers in the order of its flight.
typedef struct {
  int32_t end; // of its rows in the particles' hits
  float distance;
  bool on_track;
} CrossedLayer;

STEP CrossedLayer crossed_layer(const ValidationArgs *args, int32_t particle, int32_t track,
                                int32_t begin) {
  const int32_t *hits = args->particle_hits.hit_row;
  const float origin = args->particles.vz ? args->particles.vz[particle] : 0;
  CrossedLayer layer = {begin, INFINITY, false};
  for (; layer.end < args->hit_starts[particle + 1] &&
         args->hits.layer[hits[layer.end]] == args->hits.layer[hits[begin]];
       layer.end++) {
    const float r = args->hits.r[hits[layer.end]], dz = args->hits.z[hits[layer.end]] - origin;
    layer.distance = min_f32(layer.distance, r * r + dz * dz);
    layer.on_track |= is_on_track(args, track, hits[layer.end]);
  }
  return layer;
}

// The particle's layers that the track lacks: between the first and last that it has, and beyond.
typedef struct {
  int32_t holes, cut_off;
} MissedLayers;

STEP MissedLayers missed_layers(const ValidationArgs *args, int32_t particle, int32_t track) {
  const int32_t begin = args->hit_starts[particle], end = args->hit_starts[particle + 1];
  float first = INFINITY, last = 0;
  for (int32_t at = begin; at < end;) {
    const CrossedLayer layer = crossed_layer(args, particle, track, at);
    if (layer.on_track) {
      first = min_f32(first, layer.distance);
      last = max_f32(last, layer.distance);
    }
    at = layer.end;
  }
  MissedLayers missed = {0, 0};
  for (int32_t at = begin; at < end;) {
    const CrossedLayer layer = crossed_layer(args, particle, track, at);
    const bool between = first < layer.distance && layer.distance < last;
    missed.holes += !layer.on_track && between;
    missed.cut_off += !layer.on_track && !between;
    at = layer.end;
  }
  return missed;
}

STEP void weigh_particle(const ValidationArgs *args, int32_t row) {
  if (!is_reference(args, row)) return;
  const ParticleFacts *facts = &args->facts[row];
  const uint64_t fullest = args->fullest_tracks[row];
  const int32_t found = (int32_t)(fullest >> 32);
  const Bins bins = bins_of(args, &args->hit_figures, facts->pt, facts->eta, facts->phi);
  tally_whole(args, &bins, FIGURE_FULL_EFFICIENCY, 2 * found > facts->n_true_hits);
  tally_whole(args, &bins, FIGURE_DOUBLE_MAJORITY_EFFICIENCY, facts->has_double_majority);
  for (int32_t i = 0; i < facts->n_true_hits; i++)
    tally_whole(args, &bins, FIGURE_HIT_EFFICIENCY, i < found);
  MissedLayers missed = {-1, -1};
  if (found) {
    missed = missed_layers(args, row, (int32_t) ~(uint32_t)fullest);
    tally_whole(args, &bins, FIGURE_HOLES, missed.holes);
    tally_whole(args, &bins, FIGURE_TRUNCATION_RATE, missed.cut_off > 0);
  }
  const int32_t to = args->reference_starts[row];
  args->references.n_true_hits[to] = facts->n_true_hits;
  args->references.n_found_hits[to] = found;
  args->references.n_holes[to] = missed.holes;
  args->references.n_layers_cut_off[to] = missed.cut_off;
  args->references.double_majority[to] = (uint8_t)facts->has_double_majority;
}
ITEM_KERNEL(weigh_particles, ValidationArgs, weigh_particle)
