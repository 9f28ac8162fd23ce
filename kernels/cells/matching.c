#include "kernels/cells/matching.h"

#include "recoflow/maths.h"
#include "recoflow/tallies.h"

// In eta and phi, from a shower.
typedef struct {
  float eta, phi;
} Apart;

STEP Apart apart_from(const Showers *showers, int32_t row, float eta, float phi) {
  const Apart apart = {eta - showers->eta[row], wrap_angle_f32(phi - showers->phi[row])};
  return apart;
}

FORMULA bool is_within(Apart apart, float radius) {
  return apart.eta * apart.eta + apart.phi * apart.phi < radius * radius;
}

STEP bool is_reference(const ShowerMatchArgs *args, int32_t event, int32_t row) {
  const Showers *showers = &args->showers;
  const int32_t kind = showers->electromagnetic[row] ? SHOWERS_ELECTROMAGNETIC : SHOWERS_HADRONIC;
  if (args->kinds != SHOWERS_ALL && args->kinds != kind) return false;
  if (!(showers->energy[row] > args->min_energy && fabsf(showers->eta[row]) < args->max_eta))
    return false;
  for (int32_t other = showers->rows.offsets[event]; other < showers->rows.offsets[event + 1];
       other++) {
    const Apart apart = apart_from(showers, row, showers->eta[other], showers->phi[other]);
    if (other != row && is_within(apart, args->isolation)) return false;
  }
  return true;
}

// Sums over the matched clusters; the directions are weighted by energy.
typedef struct {
  int32_t n_clusters;
  float energy, eta, phi;
} Match;

STEP Match find_match(const ShowerMatchArgs *args, int32_t event, int32_t row) {
  const Match none = {0, 0.0f, 0.0f, 0.0f};
  Match match = none;
  for (int32_t i = args->clusters.rows.offsets[event]; i < args->clusters.rows.offsets[event + 1];
       i++) {
    const Apart apart =
        apart_from(&args->showers, row, args->clusters.eta[i], args->clusters.phi[i]);
    const float energy = args->clusters.energy[i] * args->gev_per_unit;
    if (!(energy > 0.0f && is_within(apart, args->radius))) continue;
    if (args->rule == MATCH_LEADING) {
      if (energy <= match.energy) continue;
      match = none;
    }
    match.n_clusters++;
    match.energy += energy;
    match.eta += energy * apart.eta;
    match.phi += energy * apart.phi;
  }
  return match;
}

// A wild value counts as 100, so that the sums of squares cannot overflow.
FORMULA int64_t scaled(float value) {
  return (int64_t)floor((double)max_f32(min_f32(value, 100.0f), -100.0f) * SHOWER_TALLY_SCALE +
                        0.5);
}

STEP void tally_shower(const ShowerMatchArgs *args, int32_t row, int32_t bin) {
  const ShowerMatches *matches = &args->matches;
  const int first = bin * N_SHOWER_METRICS;
  add_to_tally(args->tallies, first + SHOWER_EFFICIENCY, matches->n_clusters[row] > 0);
  if (matches->n_clusters[row] == 0) return;
  add_to_tally(args->tallies, first + SHOWER_RESPONSE, scaled(matches->response[row]));
  add_to_tally(args->tallies, first + SHOWER_RESOLUTION, scaled(matches->response[row]));
  add_to_tally(args->tallies, first + SHOWER_ETA_RESOLUTION, scaled(matches->delta_eta[row]));
  add_to_tally(args->tallies, first + SHOWER_PHI_RESOLUTION, scaled(matches->delta_phi[row]));
}

STEP void tally_in_bins(const ShowerMatchArgs *args, int32_t row, ShowerBins bins, float value,
                        int32_t first_bin) {
  for (int32_t bin = 0; bin < bins.n_bins; bin++)
    if (value >= bins.edges[bin] && value < bins.edges[bin + 1])
      tally_shower(args, row, first_bin + bin);
}

STEP void match_shower(const ShowerMatchArgs *args, int32_t row) {
  const Showers *showers = &args->showers;
  const ShowerMatches *matches = &args->matches;
  const int32_t event = event_of(showers->rows, row);
  const Match match = find_match(args, event, row);
  const bool found = match.n_clusters > 0;
  matches->true_energy[row] = showers->energy[row];
  matches->true_eta[row] = showers->eta[row];
  matches->is_reference[row] = is_reference(args, event, row);
  matches->n_clusters[row] = match.n_clusters;
  matches->response[row] = found ? match.energy / showers->energy[row] : NAN;
  matches->delta_eta[row] = found ? match.eta / match.energy : NAN;
  matches->delta_phi[row] = found ? match.phi / match.energy : NAN;
  if (!matches->is_reference[row]) return;
  tally_shower(args, row, 0);
  tally_in_bins(args, row, args->energy_bins, showers->energy[row], 1);
  tally_in_bins(args, row, args->eta_bins, showers->eta[row], 1 + args->energy_bins.n_bins);
}

ITEM_KERNEL(match_showers, ShowerMatchArgs, match_shower)
