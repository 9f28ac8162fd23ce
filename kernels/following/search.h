// Takes a track through one surface: looks for its hits there, and adds them and the material.
#pragma once

#include "kernels/following/filter.h"
#include "kernels/following/grid.h"
#include "kernels/following/route.h"

typedef struct {
  float max_hit_chi2, window_sigmas;
  int32_t max_layer_hits, max_holes;
} SearchCuts;

typedef struct {
  Tracker tracker;
  SearchCuts cuts;
  const Measurement *points;
  const int32_t *grid, *grid_starts;
  const LayerErrors *errors;
  const uint8_t *taken; // NULL if none is
} Search;

// A track on its way. Each surface is passed once, so its hits need no more room than this.
FORMULA int32_t most_hits(const Search *search) {
  return search->tracker.n_layers * search->cuts.max_layer_hits;
}

typedef struct {
  TrackState state;
  Route route;
  int32_t event;
  int32_t *hit_rows; // those found, in the order of the route
  int32_t n_hits, n_layers, n_holes;
  int32_t n_misses; // since the last hit; they become holes when another is found
  double chi2;      // NaN once the covariance is lost
} Walk;

// A thread takes a track. Small blocks spread the few tracks of a batch over the whole GPU.
enum { WALKS_PER_GROUP = 64 };

FORMULA int32_t groups_of_walks(int32_t count) {
  return (count + WALKS_PER_GROUP - 1) / WALKS_PER_GROUP;
}

FORMULA bool has_too_many_holes(const Search *search, const Walk *walk) {
  return walk->n_holes + walk->n_misses > search->cuts.max_holes;
}

// A part of one layer.
typedef struct {
  const Surface *surface;
  const int32_t *starts; // of the layer's bins
  int32_t iphi, half_iphi;
  float low, high; // in z or r
} SearchWindow;

// The track may be `left` to the side, and `ahead` on its way, when it meets a module.
FORMULA SearchWindow window_on(const Search *search, const Surface *surface, const Walk *walk) {
  const Tracker *tracker = &search->tracker;
  const Helix *at = &walk->state.at;
  const int32_t layer = walk->event * tracker->n_layers + surface->layer;
  const bool barrel = surface->shape == SHAPE_BARREL;
  const float x = (float)at->x, y = (float)at->y, z = (float)at->z, r = sqrtf(x * x + y * y);
  const float cosine = fabsf((float)ahead_of(at, at->x, at->y)) / r;
  const float sine = fabsf((float)left_of(at, at->x, at->y)) / r, cot = fabsf((float)at->cot);
  const float sigmas = search->cuts.window_sigmas;
  const float left = sigmas * sqrtf((float)walk->state.cov[PAR_D][PAR_D]);
  const float rise = sigmas * sqrtf((float)walk->state.cov[PAR_Z][PAR_Z]);
  const float depth = surface->half_thickness + fabsf((barrel ? r : z) - surface->position);
  const float ahead = barrel ? (depth + left * sine) / cosine : (depth + rise) / cot;
  const float around = left * cosine + ahead * sine +
                       sigmas * sqrtf(bits_float((uint32_t)search->errors[layer].around));
  const float along = (barrel ? rise + cot * ahead : left * sine + ahead * cosine) +
                      sigmas * sqrtf(bits_float((uint32_t)search->errors[layer].along));
  const int32_t half =
      (int32_t)min_f32(around / (r * RADIANS_PER_IPHI) + 4, 0.5f * (float)IPHI_TURN);
  const float length = barrel ? z : r;
  const int32_t *starts =
      search->grid_starts + layer * tracker->azimuth_bins * tracker->length_bins;
  const SearchWindow window = {surface, starts,         iphi_of(x, y),
                               half,    length - along, length + along};
  return window;
}

// Far from the track chi2_of_hit() means nothing. This also keeps the bins from changing a result.
FORMULA bool is_in_window(const SearchWindow *window, const Measurement *hit) {
  const Vector at = hit->position;
  const float length =
      window->surface->shape == SHAPE_BARREL ? at.z : sqrtf(at.x * at.x + at.y * at.y);
  return (iphi_distance(hit->iphi, window->iphi) <= window->half_iphi) & (length >= window->low) &
         (length <= window->high);
}

FORMULA bool is_on_new_module(const Search *search, const Walk *walk, int32_t first, int32_t row) {
  for (int32_t i = first; i < walk->n_hits; i++)
    if (search->points[walk->hit_rows[i]].sensor == search->points[row].sensor) return false;
  return true;
}

typedef struct {
  int32_t row; // -1 if there is none
  bool has_rivals;
} BestHit;

// The least chi2, and of equals the lowest row. The walk's hits from `first` on are of this layer.
FORMULA BestHit best_hit(const Search *search, const SearchWindow *window, const Walk *walk,
                         int32_t first) {
  const Tracker *tracker = &search->tracker;
  const int32_t from = (uint16_t)(window->iphi - window->half_iphi), n_bins = tracker->azimuth_bins;
  const int32_t first_bin = azimuth_bin(tracker, from);
  const int32_t end_bin =
      min_i32(azimuth_bin(tracker, from + 2 * window->half_iphi) + 1, first_bin + n_bins);
  const int32_t low = length_bin(tracker, window->surface, window->low);
  const int32_t high = length_bin(tracker, window->surface, window->high);
  int32_t best = -1, n_passing = 0;
  double least = INFINITY_F64;
  for (int32_t bin = first_bin; bin < end_bin; bin++) {
    const int32_t *starts =
        window->starts + (bin < n_bins ? bin : bin - n_bins) * tracker->length_bins;
    for (int32_t i = starts[low]; i < starts[high + 1]; i++) {
      const int32_t row = search->grid[i];
      if ((search->taken && search->taken[row]) || !is_in_window(window, &search->points[row]) ||
          !is_on_new_module(search, walk, first, row))
        continue;
      const double chi2 = chi2_of_hit(&walk->state, &search->points[row]);
      if (!(chi2 < (double)search->cuts.max_hit_chi2)) continue;
      n_passing++;
      if (chi2 < least || (chi2 == least && row < best)) least = chi2, best = row;
    }
  }
  const BestHit found = {best, n_passing > 1};
  return found;
}

// Overlapping modules are found best first, but listed as the track meets them.
FORMULA void list_hit(const Search *search, Walk *walk, int32_t first, int32_t row) {
  const Helix *at = &walk->state.at;
  const Vector added = search->points[row].position;
  int32_t place = walk->n_hits++;
  for (; place > first; place--) {
    const Vector other = search->points[walk->hit_rows[place - 1]].position;
    const double lead = ahead_of(at, (double)(added.x - other.x), (double)(added.y - other.y)) +
                        at->cot * (double)(added.z - other.z);
    if (!(walk->route.sense * lead < 0)) break;
    walk->hit_rows[place] = walk->hit_rows[place - 1];
  }
  walk->hit_rows[place] = row;
}

// The track is at the surface, or else it is to take the hit `given` there (-1 for none). Returns
// whether it has a hit. The material follows the first hit, so that the others can show its kink.
FORMULA bool cross_surface(const Search *search, Walk *walk, int32_t number, int32_t given) {
  const Tracker *tracker = &search->tracker;
  const Surface *surface = &tracker->surfaces[number];
  TrackState *state = &walk->state;
  const int32_t first = walk->n_hits;
  const bool searches = surface->layer >= 0 && !has_too_many_holes(search, walk);
  pass_surface(tracker, &walk->route, number);
  BestHit hit = {given, true};
  for (int32_t nth = 0; nth < search->cuts.max_layer_hits && hit.has_rivals; nth++) {
    if (searches && (nth > 0 || given < 0)) {
      const SearchWindow window = window_on(search, surface, walk);
      hit = best_hit(search, &window, walk, first);
    }
    if (hit.row >= 0) {
      walk->chi2 += add_hit(&tracker->field, state, &search->points[hit.row]);
      list_hit(search, walk, first, hit.row);
    }
    if (nth == 0)
      add_material(state,
                   passage_through(surface, &state->at, tracker->material, (float)state->at.u),
                   walk->route.sense);
    hit.has_rivals &= searches && walk->chi2 >= 0;
  }
  if (walk->n_hits == first) {
    walk->n_misses += expects_hit(tracker, surface, &state->at);
    return false;
  }
  walk->n_layers++;
  walk->n_holes += walk->n_misses;
  walk->n_misses = 0;
  return true;
}
