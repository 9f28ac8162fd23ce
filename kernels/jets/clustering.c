// Sequential recombination with nearest neighbours. The plain loop repeats until no object is left:
//   an object's neighbour is the nearest other within R, and of those the lowest label;
//   its distance is min(w, the neighbour's w) dR^2, or without one w R^2;
//   the object of least distance, then label, merges with its neighbour or else leaves as a jet.
// A step changes only the neighbours of objects near it, which tiles find. A tournament over the
// distances gives the next. The steps of an event follow each other, so a warp makes them, and
// every thread of it takes the same way.
#include "kernels/jets/tiles.h"

// The entries that one of the tournament stands for.
enum { MATCH_SIZE = WARP_WIDTH > 1 ? WARP_WIDTH : 4 };

typedef struct {
  Tiles tiles;
  double radius, power;
  int32_t count, n_matches;
  Particle *objects;
  double *weights;
  int32_t *merged_into, *changed;
  Nearest *tournament; // a heap: the winners of the matches, then an entry for each label
  int64_t n_distances;
} Clustering;

STEP Clustering clustering_of(const ClusteringArgs *args, int32_t event, Tiling shape) {
  const int64_t first = args->particles.rows.offsets[event];
  const int32_t count = args->particles.rows.offsets[event + 1] - (int32_t)first;
  const int64_t slot = first + SPARE_SLOTS * (int64_t)event;
  const Slots all = args->slots, slots = {all.rapidity + slot, all.phi + slot, all.label + slot,
                                          all.neighbour + slot, all.dr2 + slot};
  const Clustering at = {{shape, args->starts + slot, slots, args->slot_of + first},
                         args->radius,
                         args->power,
                         count,
                         (count + MATCH_SIZE - 3) / (MATCH_SIZE - 1),
                         args->particles.items + first,
                         args->weights + first,
                         args->merged_into + first,
                         args->changed + first,
                         args->tournament + 2 * first,
                         0};
  return at;
}

FORMULA double weight_of(double pt2, double power) {
  return power == -1 ? 1 / pt2 : power == 0 ? 1 : power == 1 ? pt2 : exp_f64(power * log_f64(pt2));
}

FORMULA Place place_of(const Particle *object) {
  const Place place = {object->rapidity, object->phi};
  return place;
}

// ---- The least distance, and of equals the lowest label ----

FORMULA Nearest nearest_of(double distance, int32_t label) {
  const Nearest nearest = {(int64_t)double_bits(distance), label};
  return nearest;
}

FORMULA double distance_of(Nearest nearest) { return bits_double((uint64_t)nearest.bits); }

FORMULA bool is_nearer(Nearest a, Nearest b) { return a.bits < b.bits + (a.label < b.label); }

// Without a branch, which the processor could not predict.
FORMULA Nearest nearer_of(Nearest a, Nearest b) {
  const int64_t is_a = -(int64_t)is_nearer(a, b);
  const Nearest nearer = {b.bits ^ ((a.bits ^ b.bits) & is_a),
                          b.label ^ ((a.label ^ b.label) & (int32_t)is_a)};
  return nearer;
}

STEP Nearest warp_nearest(Nearest own) {
  if (WARP_WIDTH == 1) return own;
  const uint64_t bits = ~(uint64_t)own.bits, high = warp_max_u32((uint32_t)(bits >> 32));
  const uint64_t best = high << 32 | warp_max_u32(bits >> 32 == high ? (uint32_t)bits : 0);
  const Nearest nearest = {(int64_t)~best,
                           (int32_t)~warp_max_u32(bits == best ? ~(uint32_t)own.label : 0)};
  return nearest;
}

// The nearest so far, for each place in a pack.
typedef struct {
  Pack dr2, label;
} Search;

FORMULA Search search_within(double radius) {
  const Search search = {pack_of(radius * radius), pack_of(NO_LABEL)};
  return search;
}

FORMULA void consider(Search *search, Pack dr2, Pack label) {
  const Mask nearer = (dr2 < search->dr2) | ((dr2 == search->dr2) & (label < search->label));
  search->label = pack_choose(nearer, label, search->label);
  search->dr2 = pack_min(dr2, search->dr2);
}

STEP Nearest result_of(const Search *search) {
  Nearest best = nearest_of(pack_item(search->dr2, 0), (int32_t)pack_item(search->label, 0));
  UNROLL for (int i = 1; i < PACK_SIZE; i++) best =
      nearer_of(best, nearest_of(pack_item(search->dr2, i), (int32_t)pack_item(search->label, i)));
  return warp_nearest(best);
}

// ---- Neighbours ----

// Looks within `reach`, and then ever further.
STEP Nearest find_neighbour(Clustering *at, int32_t own, double reach) {
  const Slots slots = at->tiles.slots;
  const Place place = place_at(slots, own);
  const Interval rapidity = {place.rapidity, place.rapidity}, phi = {place.phi, place.phi};
  const double own_label = slots.label[own];
  for (;; reach *= 2) {
    if (1.5 * reach > at->radius) reach = at->radius;
    const Window window = window_around(&at->tiles.shape, rapidity, phi, reach);
    Search search = search_within(at->radius);
    NO_UNROLL for (int32_t strip = 0; strip < window.n_strips; strip++) {
      const int32_t *starts = strip_starts(&at->tiles, window, strip);
      at->n_distances += starts[window.end] - starts[window.low];
      FOR_PACKS (i, starts[window.low], starts[window.end]) {
        const Pack dr2 = dr2_between(pack_at(slots.rapidity + i), pack_at(slots.phi + i), place);
        const Pack label = pack_at(slots.label + i);
        consider(&search, pack_choose(label == own_label, pack_of(INFINITY_F64), dr2), label);
      }
    }
    const Nearest best = result_of(&search);
    if (reach == at->radius || distance_of(best) < reach * reach) return best;
  }
}

STEP Nearest entry_of(const Clustering *at, int32_t label, Nearest neighbour) {
  const double own = at->weights[label];
  const double other = at->weights[neighbour.label == NO_LABEL ? label : neighbour.label];
  return nearest_of((other < own ? other : own) * distance_of(neighbour), label);
}

STEP void set_neighbour(Slots slots, int32_t slot, Nearest neighbour) {
  slots.neighbour[slot] = neighbour.label;
  slots.dr2[slot] = distance_of(neighbour);
}

// ---- The start ----

// About two particles to a tile, and at most as many tiles as particles. A strip is R wide, or less
// where many particles lie within R: a window then fits its circle more closely.
FORMULA Tiling tiling_for(int32_t count, int32_t lowest, int32_t highest, double radius) {
  const double span = max_i32(highest - lowest, 1), most = max_i32(count, 1);
  const double spacing = sqrt(2 * PI_F64 * span / most);
  const double width = radius > 8 * spacing ? radius / 2 : radius;
  const double fitting = 2 * PI_F64 / width, finest = 16 * span / radius;
  const int32_t n_strips = (int32_t)(fitting < sqrt(most) ? fitting : sqrt(most));
  const double wanted = most / (2 * n_strips);
  const int32_t n_rows = max_i32(1, (int32_t)(wanted < finest ? wanted : finest));
  const Tiling shape = {n_strips,       n_rows,        n_strips / (2 * PI_F64),
                        (double)lowest, n_rows / span, spacing};
  return shape;
}

// Marks the particles that take part, and fits the tiles to them.
STEP Tiling admit_particles(const ClusteringArgs *args, int32_t event) {
  enum { BEYOND_ANY_RAPIDITY = 64 };
  GROUP_SHARED int32_t lowest, highest;
  if (group_leader()) lowest = 2 * BEYOND_ANY_RAPIDITY, highest = 0;
  group_sync();
  const int32_t first = args->particles.rows.offsets[event];
  int64_t count = 0;
  FOR_GROUP (i, first, args->particles.rows.offsets[event + 1]) {
    const Particle *particle = &args->particles.items[i];
    const bool admitted =
        is_positive(particle) && (!args->least_pt2 || particle->pt2 >= args->least_pt2[event]);
    args->merged_into[i] = admitted ? i - first : NO_LABEL;
    if (!admitted) continue;
    args->weights[i] = weight_of(particle->pt2, args->power);
    atomic_min_i32(&lowest, (int32_t)(particle->rapidity + BEYOND_ANY_RAPIDITY));
    atomic_max_i32(&highest, (int32_t)(particle->rapidity + BEYOND_ANY_RAPIDITY) + 1);
    count++;
  }
  count = group_sum_i64(count);
  return tiling_for((int32_t)count, lowest - BEYOND_ANY_RAPIDITY, highest - BEYOND_ANY_RAPIDITY,
                    args->radius);
}

// Returns the number of slots. The order within a tile is left to chance, and nothing depends on
// it.
STEP int32_t fill_tiles(const Clustering *at) {
  const Tiles *tiles = &at->tiles;
  const int32_t n_tiles = tiles->shape.n_strips * tiles->shape.n_rows;
  FOR_GROUP (tile, 0, n_tiles + 1) tiles->starts[tile] = 0;
  group_sync();
  FOR_GROUP (label, 0, at->count) {
    at->tournament[at->n_matches + label] = nearest_of(INFINITY_F64, label);
    if (at->merged_into[label] != NO_LABEL)
      tiles->slot_of[label] =
          atomic_add_i32(&tiles->starts[tile_of(&tiles->shape, place_of(&at->objects[label]))], 1);
  }
  const int32_t n_slots = group_scan(tiles->starts, n_tiles + 1, 0);
  FOR_GROUP (label, 0, at->count) {
    if (at->merged_into[label] == NO_LABEL) continue;
    const Place place = place_of(&at->objects[label]);
    tiles->slot_of[label] += tiles->starts[tile_of(&tiles->shape, place)];
    fill_slot(tiles->slots, tiles->slot_of[label], place, label, NO_LABEL, 0);
  }
  FOR_GROUP (spare, 0, SPARE_SLOTS) empty_slot(tiles->slots, n_slots + spare);
  group_sync();
  return n_slots;
}

STEP void tile_event(const ClusteringArgs *args, int32_t event) {
  Clustering at = clustering_of(args, event, admit_particles(args, event));
  if (group_leader()) args->tilings[event] = at.tiles.shape;
  const int32_t n_slots = fill_tiles(&at);
  for (int32_t i = group_warp(); i < n_slots && at.n_distances <= args->allowance;
       i += group_warps()) {
    const Nearest neighbour = find_neighbour(&at, i, at.tiles.shape.spacing);
    if (warp_lane() != 0) continue;
    const int32_t label = (int32_t)at.tiles.slots.label[i];
    set_neighbour(at.tiles.slots, i, neighbour);
    at.tournament[at.n_matches + label] = entry_of(&at, label, neighbour);
  }
  if (warp_lane() == 0) atomic_add_i64(&args->n_distances[event], at.n_distances);
}
GROUP_KERNEL(tile_particles, ClusteringArgs, tile_event, 256)

// ---- The steps ----

STEP Nearest winner_of(const Clustering *at, int32_t match) {
  const uint32_t first = MATCH_SIZE * (uint32_t)match + 1 + (uint32_t)warp_lane();
  const uint32_t last = (uint32_t)at->n_matches + (uint32_t)at->count - 1;
  Nearest best = at->tournament[first < last ? first : last];
  UNROLL for (uint32_t i = WARP_WIDTH; i < MATCH_SIZE; i += WARP_WIDTH) best =
      nearer_of(best, at->tournament[first + i < last ? first + i : last]);
  return warp_nearest(best);
}

// Gives an object its new distance. Only a match that it had won, and may now lose, is replayed.
STEP void enter(const Clustering *at, Nearest entry) {
  const int32_t label = entry.label;
  for (uint32_t place = (uint32_t)at->n_matches + (uint32_t)label;;) {
    warp_sync();
    if (warp_lane() == 0) at->tournament[place] = entry;
    warp_sync();
    if (place == 0) return;
    place = (place - 1) / MATCH_SIZE;
    const Nearest winner = at->tournament[place];
    if (is_nearer(entry, winner)) continue;
    if (winner.label != label) return;
    entry = winner_of(at, (int32_t)place);
  }
}

FORMULA Interval interval_of(double a, double b, double c) {
  const Interval two = {a < b ? a : b, a < b ? b : a};
  const Interval three = {c < two.low ? c : two.low, c > two.high ? c : two.high};
  return three;
}

// The same direction, by a whole turn if need be.
FORMULA double angle_near(double angle, double near) {
  return angle - near > PI_F64   ? angle - 2 * PI_F64
         : near - angle > PI_F64 ? angle + 2 * PI_F64
                                 : angle;
}

// Two objects that become one.
typedef struct {
  int32_t label, gone;
  Place sum, parts[2];
} Merger;

// One pass over all that is within R of the sum or its parts. Returns the sum's neighbour, and
// lists the objects whose own was one of the parts or may now be the sum.
STEP Nearest look_around(Clustering *at, const Merger *merger, int32_t *n_changed) {
  const Slots slots = at->tiles.slots;
  const Place sum = merger->sum, *parts = merger->parts;
  const double label = merger->label, gone = merger->gone;
  const Window window = window_around(
      &at->tiles.shape, interval_of(sum.rapidity, parts[0].rapidity, parts[1].rapidity),
      interval_of(sum.phi, angle_near(parts[0].phi, sum.phi), angle_near(parts[1].phi, sum.phi)),
      at->radius);
  Search search = search_within(at->radius);
  NO_UNROLL for (int32_t strip = 0; strip < window.n_strips; strip++) {
    const int32_t *starts = strip_starts(&at->tiles, window, strip), end = starts[window.end];
    at->n_distances += end - starts[window.low];
    FOR_PACKS (i, starts[window.low], end) {
      const Pack dr2 = dr2_between(pack_at(slots.rapidity + i), pack_at(slots.phi + i), sum);
      const Pack neighbour = pack_at(slots.neighbour + i);
      consider(&search, dr2, pack_at(slots.label + i));
      uint32_t changed =
          mask_bits((dr2 <= pack_at(slots.dr2 + i)) | (neighbour == label) | (neighbour == gone));
      for (; changed && i + lowest_bit(changed) < end; changed &= changed - 1)
        at->changed[atomic_add_i32(n_changed, 1)] = (int32_t)slots.label[i + lowest_bit(changed)];
    }
  }
  return result_of(&search);
}

// For one thread. The sum lies between its parts, and so nearly always in the strip of one of them.
STEP void place_sum(const Tiles *tiles, const Merger *merger, Nearest neighbour) {
  const int32_t to = tile_of(&tiles->shape, merger->sum);
  const int32_t first = tile_of(&tiles->shape, merger->parts[0]),
                second = tile_of(&tiles->shape, merger->parts[1]);
  const bool from_first = max_i32(first - to, to - first) <= max_i32(second - to, to - second);
  const int32_t slot =
      move_empty_slot(tiles, tiles->slot_of[from_first ? merger->label : merger->gone],
                      from_first ? first : second, to);
  fill_slot(tiles->slots, slot, merger->sum, merger->label, neighbour.label,
            distance_of(neighbour));
  tiles->slot_of[merger->label] = slot;
}

// No third object is nearer than the old neighbour was, nor as near with a lower label.
STEP void revise_neighbour(Clustering *at, const Merger *merger, int32_t label) {
  const Slots slots = at->tiles.slots;
  const int32_t slot = at->tiles.slot_of[label];
  const Nearest old = nearest_of(slots.dr2[slot], (int32_t)slots.neighbour[slot]);
  const Pack dr2 =
      dr2_between(pack_of(slots.rapidity[slot]), pack_of(slots.phi[slot]), merger->sum);
  const Nearest sum = nearest_of(pack_item(dr2, 0), merger->label);
  Nearest neighbour = nearer_of(sum, old);
  if (sum.bits > old.bits) // so it was listed for having lost its neighbour
    neighbour = find_neighbour(at, slot, at->tiles.shape.spacing + sqrt(distance_of(old)));
  warp_sync();
  if (warp_lane() == 0) set_neighbour(slots, slot, neighbour);
  enter(at, entry_of(at, label, neighbour));
}

STEP void merge(Clustering *at, int32_t label, int32_t gone, int64_t allowance) {
  GROUP_SHARED int32_t counts[EVENTS_PER_GROUP];
  int32_t *n_changed = &counts[group_warp()];
  const Tiles *tiles = &at->tiles;
  const Particle sum = sum_of(&at->objects[label], &at->objects[gone]);
  const Merger merger = {
      label, gone, place_of(&sum), {place_of(&at->objects[label]), place_of(&at->objects[gone])}};
  warp_sync();
  if (warp_lane() == 0) {
    at->objects[label] = sum;
    at->weights[label] = weight_of(sum.pt2, at->power);
    at->merged_into[gone] = label;
    empty_slot(tiles->slots, tiles->slot_of[label]);
    empty_slot(tiles->slots, tiles->slot_of[gone]);
    *n_changed = 0;
  }
  warp_sync();
  enter(at, nearest_of(INFINITY_F64, gone));
  const Nearest neighbour = look_around(at, &merger, n_changed);
  warp_sync();
  if (warp_lane() == 0) place_sum(tiles, &merger, neighbour);
  warp_sync();
  enter(at, entry_of(at, label, neighbour));
  for (int32_t i = 0; i < *n_changed && at->n_distances <= allowance; i++)
    revise_neighbour(at, &merger, at->changed[i]);
}

STEP void cluster_event(const ClusteringArgs *args, int32_t event) {
  Clustering at = clustering_of(args, event, args->tilings[event]);
  at.n_distances = args->n_distances[event];
  for (int32_t match = at.n_matches - 1; match >= 0; match--) {
    const Nearest winner = winner_of(&at, match);
    if (warp_lane() == 0) at.tournament[match] = winner;
    warp_sync();
  }
  while (at.count > 0 && at.n_distances <= args->allowance &&
         distance_of(at.tournament[0]) < INFINITY_F64) {
    const int32_t label = at.tournament[0].label;
    const int32_t slot = at.tiles.slot_of[label], other = (int32_t)at.tiles.slots.neighbour[slot];
    warp_sync();
    if (other != NO_LABEL) {
      merge(&at, min_i32(label, other), max_i32(label, other), args->allowance);
    } else { // nothing is within R of it, so it is no object's neighbour
      if (warp_lane() == 0) empty_slot(at.tiles.slots, slot);
      enter(&at, nearest_of(INFINITY_F64, label));
    }
    warp_sync();
  }
  warp_sync();
  if (warp_lane() == 0) args->n_distances[event] = at.n_distances;
}

STEP void cluster_group(const ClusteringArgs *args, int32_t group) {
  const int32_t first = group * EVENTS_PER_GROUP;
  const int32_t end = min_i32(first + EVENTS_PER_GROUP, args->particles.rows.n_events);
  for (int32_t event = first + group_warp(); event < end; event += group_warps())
    cluster_event(args, event);
}
GROUP_KERNEL(cluster_particles, ClusteringArgs, cluster_group, 32 * EVENTS_PER_GROUP)
