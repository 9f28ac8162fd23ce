// Pairs tracks with true particles, by their hits or by their parameters.
#include "kernels/validation/validation.h"
#include "recoflow/maths.h"
#include "recoflow/team.h"

STEP void sort_event_by_eta(const ValidationArgs *args, int32_t event) {
  const int32_t begin = args->particles.rows.offsets[event];
  const int32_t end = args->particles.rows.offsets[event + 1];
  FOR_GROUP (row, begin, end)
    args->by_eta[row] = (uint64_t)float_order(args->facts[row].eta) << 32 | (uint32_t)row;
  group_sort(args->by_eta + begin, end - begin);
}
GROUP_KERNEL(sort_particles_by_eta, ValidationArgs, sort_event_by_eta, 512)

// The sum of the squares of the four differences, each over its limit; infinite if any is beyond.
STEP float parameter_distance(const ValidationArgs *args, int32_t track, int32_t particle) {
  const ScoredTracks *tracks = &args->tracks;
  const ParticleFacts *facts = &args->facts[particle];
  const ValidationCuts *cuts = &args->cuts;
  const float eta = fabsf(tracks->eta[track] - facts->eta) / cuts->match_max_deta;
  const float phi = fabsf(wrap_angle_f32(tracks->phi[track] - facts->phi)) / cuts->match_max_dphi;
  const float *vz = args->particles.vz;
  const float z = vz ? fabsf(tracks->zip[track] - vz[particle]) / cuts->match_max_dz : 0;
  const bool bends = cuts->b_field != 0;
  const float pt =
      bends ? fabsf(tracks->pt[track] - facts->pt) / facts->pt / cuts->match_max_dpt : 0;
  const bool same_sign = tracks->charge[track] * args->particles.charge[particle] > 0 ||
                         (!bends && args->particles.charge[particle] != 0);
  if (!(same_sign && eta < 1 && phi < 1 && z < 1 && pt < 1)) return INFINITY;
  return eta * eta + phi * phi + z * z + pt * pt;
}

// The track finds every particle within the limits, and belongs to the nearest.
STEP int32_t match_by_parameters(const ValidationArgs *args, int32_t track) {
  const int32_t *offsets = args->particles.rows.offsets + event_of(args->tracks.rows, track);
  const float eta = args->tracks.eta[track], reach = args->cuts.match_max_deta;
  int32_t nearest = -1;
  float least = INFINITY;
  int32_t next = first_at_least(args->by_eta, offsets[0], offsets[1],
                                (uint64_t)float_order(eta - reach) << 32);
  for (; next < offsets[1] && args->by_eta[next] >> 32 <= float_order(eta + reach); next++) {
    const int32_t particle = (int32_t)(uint32_t)args->by_eta[next];
    const float distance = parameter_distance(args, track, particle);
    if (distance < INFINITY) atomic_min_i32(&args->facts[particle].first_track, track);
    if (distance < least) least = distance, nearest = particle;
  }
  return nearest;
}

STEP int32_t match_by_hits(const ValidationArgs *args, int32_t track) {
  const int32_t owner =
      owner_of_most(args->hit_owners, args->track_hits.hit_row + args->tracks.first_hit[track],
                    args->tracks.n_hits[track], args->cuts.match_min_share);
  if (owner >= 0) atomic_min_i32(&args->facts[owner].first_track, track);
  return owner;
}

STEP void match_track(const ValidationArgs *args, int32_t track) {
  int32_t owner = -1;
  if (is_good_enough(args, track))
    owner = args->by_hits ? match_by_hits(args, track) : match_by_parameters(args, track);
  args->track_owners[track] = owner;
}
ITEM_KERNEL(match_tracks, ValidationArgs, match_track)
