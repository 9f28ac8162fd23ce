#include "kernels/tables/pairs.h"

#include "kernels/tables/evaluation.h"

// A negative pt, as noise gives a cluster, is no momentum.
STEP void make_momentum(const MomentumArgs *args, int32_t row) {
  const double pt = args->pt[row] < 0.0 ? NAN_F64 : args->pt[row], mass = args->mass[row];
  const double z = pt * sinh_f64(args->eta[row]);
  double sine, cosine;
  sincos_f64(args->phi[row], &sine, &cosine);
  const FourMomentum momentum = {pt * cosine, pt * sine, z, sqrt(pt * pt + z * z + mass * mass)};
  args->momenta[row] = momentum;
}
ITEM_KERNEL(make_momenta, MomentumArgs, make_momentum)

STEP void take_key(const KeyArgs *args, int32_t row) {
  args->keys[row] = args->column ? integer_in(args->form, args->column, row)
                                 : row - args->rows.offsets[event_of(args->rows, row)];
}
ITEM_KERNEL(take_keys, KeyArgs, take_key)

STEP void count_event(const CandidateArgs *args, int32_t event) {
  const int64_t n = first_row(args->first, event + 1) - first_row(args->first, event);
  const int64_t m = first_row(args->second, event + 1) - first_row(args->second, event);
  atomic_add_i64(args->total, args->once ? n * (n - 1) / 2 : n * m);
}
ITEM_KERNEL(count_candidates, CandidateArgs, count_event)

STEP void place_event(const PairOffsetArgs *args, int32_t event) {
  args->offsets[event] = args->starts[first_row(args->first, event)];
}
ITEM_KERNEL(place_pairs, PairOffsetArgs, place_event)

// ---- A tile of pairs ----

STEP void work_out_distances(const PairSide *sides, int32_t a, int32_t b, Tile *tile,
                             int32_t slot) {
  const double eta = sides[0].eta[a] - sides[1].eta[b];
  const double phi = wrap_angle_f64(sides[0].phi[a] - sides[1].phi[b]);
  tile->given[PAIR_DELTA_ETA][slot] = eta;
  tile->given[PAIR_DELTA_PHI][slot] = phi;
  tile->given[PAIR_DELTA_R][slot] = sqrt(eta * eta + phi * phi);
}

STEP FourMomentum sum_of(const PairSide *sides, int32_t a, int32_t b) {
  const FourMomentum *p = &sides[0].momenta[a], *q = &sides[1].momenta[b];
  const FourMomentum sum = {p->x + q->x, p->y + q->y, p->z + q->z, p->energy + q->energy};
  return sum;
}

FORMULA double mass_of(FourMomentum p) {
  const double squared = (p.energy - p.z) * (p.energy + p.z) - (p.x * p.x + p.y * p.y);
  return sqrt(squared < 0.0 ? 0.0 : squared);
}

// Those after the mass, which are seldom cut on.
STEP void work_out_directions(const PairSearch *search, Tile *tile) {
  const uint32_t wanted = search->computed;
  if (!(wanted >> PAIR_PT)) return;
  FOR_SLOTS (slot, tile) {
    const FourMomentum p = sum_of(search->sides, tile->rows[0][slot], tile->rows[1][slot]);
    const double pt = tile->given[PAIR_PT][slot] = sqrt(p.x * p.x + p.y * p.y);
    if (wanted >> PAIR_ETA & 1) tile->given[PAIR_ETA][slot] = asinh_f64(p.z / pt);
    if (wanted >> PAIR_PHI & 1) tile->given[PAIR_PHI][slot] = atan2_f64(p.y, p.x);
    if (wanted >> PAIR_RAPIDITY & 1) tile->given[PAIR_RAPIDITY][slot] = atanh_f64(p.z / p.energy);
  }
}

STEP bool is_same_row(const PairSearch *search, int32_t a, int32_t b) {
  const PairSide *first = &search->sides[0], *second = &search->sides[1];
  bool same = true;
  for (int64_t key = 0; key < search->n_keys && same; key++)
    same = first->keys[key * first->rows.count + a] == second->keys[key * second->rows.count + b];
  return same;
}

// The rows of the second side that a row of the first may be paired with.
typedef struct {
  int32_t row, begin, end;
} Partners;

STEP Partners partners_of(const PairSearch *search, int32_t row) {
  const int32_t event = event_of(search->sides[0].rows, row);
  const Partners partners = {row, search->once ? row + 1 : first_row(search->sides[1].rows, event),
                             first_row(search->sides[1].rows, event + 1)};
  return partners;
}

STEP int32_t tiles_of(Partners partners) { return tiles_for(partners.end - partners.begin); }

// Fills the tile with some of the partners. Returns a bit for each of the thread's slots that
// passes.
STEP uint32_t try_partners(const PairSearch *search, Partners partners, int32_t nth, Tile *tile) {
  const int32_t begin = partners.begin + nth * TILE_ROWS;
  size_tile(tile, partners.end - begin);
  FOR_SLOTS (slot, tile) {
    tile->rows[0][slot] = partners.row;
    tile->rows[1][slot] = begin + place_in_tile(slot);
  }
  // Rows that follow each other let these loops be vectorised.
  if (search->computed & PAIR_DISTANCE_BITS)
    FOR_SLOTS (slot, tile)
      work_out_distances(search->sides, partners.row, begin + place_in_tile(slot), tile, slot);
  if (search->computed >> PAIR_MASS & 1)
    FOR_SLOTS (slot, tile)
      tile->given[PAIR_MASS][slot] =
          mass_of(sum_of(search->sides, partners.row, begin + place_in_tile(slot)));
  work_out_directions(search, tile);

  uint32_t passing = (uint32_t)(((uint64_t)1 << tile->n_slots) - 1);
  if (search->radius < INFINITY_F64)
    FOR_SLOTS (slot, tile)
      passing &= ~((uint32_t) !(tile->given[PAIR_DELTA_R][slot] < search->radius) << slot);
  for (uint32_t left = search->n_keys ? passing : 0; left; left &= left - 1)
    if (is_same_row(search, partners.row, begin + place_in_tile(lowest_bit(left))))
      passing &= ~(1u << lowest_bit(left));
  if (!passing || !search->where.length) return passing;
  double passes[WARP_SLOTS];
  evaluate_tile(&search->where, tile, passes);
  FOR_SLOTS (slot, tile) passing &= ~((uint32_t)!is_true(passes[slot]) << slot);
  return passing;
}

// ---- Each row's partners ----

STEP void find_pairs_of(const PairFindArgs *args, int32_t row) {
  const Partners partners = partners_of(&args->search, row);
  const bool listing = args->list.second != NULL;
  int32_t next = listing ? args->starts[row] : 0;
  Tile tile;
  for (int32_t nth = 0; nth < tiles_of(partners); nth++) {
    const uint32_t own = try_partners(&args->search, partners, nth, &tile);
    const uint32_t all = (uint32_t)warp_sum_i64((int64_t)own << warp_lane());
    for (uint32_t left = listing ? own : 0; left; left &= left - 1) {
      const int32_t slot = lowest_bit(left);
      const int32_t pair = next + count_bits(all & ((1u << place_in_tile(slot)) - 1));
      args->list.first[pair] = row;
      args->list.second[pair] = partners.begin + nth * TILE_ROWS + place_in_tile(slot);
    }
    next += count_bits(all);
  }
  if (!listing && warp_lane() == 0) args->starts[row] = next;
}
WARP_KERNEL(find_pairs, PairFindArgs, find_pairs_of)

// Of two that are as near, the earlier wins. Distances are in the order of their bits.
STEP void find_nearest_to(const PairFindArgs *args, int32_t row) {
  const Partners partners = partners_of(&args->search, row);
  double least = INFINITY_F64;
  int32_t nearest = -1;
  Tile tile;
  for (int32_t nth = 0; nth < tiles_of(partners); nth++) {
    const uint32_t passing = try_partners(&args->search, partners, nth, &tile);
    if (!passing) continue;
    FOR_SLOTS (slot, &tile) {
      if (!(passing >> slot & 1) || !(tile.given[PAIR_DELTA_R][slot] < least)) continue;
      least = tile.given[PAIR_DELTA_R][slot];
      nearest = tile.rows[1][slot];
    }
  }
  const bool is_least = warp_max_u64(~double_bits(least)) == ~double_bits(least);
  nearest = (int32_t)~warp_max_u32(is_least ? ~(uint32_t)nearest : 0);
  if (warp_lane() == 0) args->list.second[row] = nearest;
}
WARP_KERNEL(find_nearest, PairFindArgs, find_nearest_to)

STEP void sum_in_cone(const PairValueArgs *args, int32_t row) {
  const Partners partners = partners_of(&args->search, row);
  double sums[WARP_SLOTS] = {0}, values[WARP_SLOTS];
  Tile tile;
  for (int32_t nth = 0; nth < tiles_of(partners); nth++) {
    const uint32_t passing = try_partners(&args->search, partners, nth, &tile);
    if (!passing) continue;
    evaluate_tile(&args->value, &tile, values);
    FOR_SLOTS (slot, &tile)
      if (passing >> slot & 1) sums[slot] += values[slot];
  }
  const double sum = warp_sum_f64(sums);
  // A row without a direction must not pass for isolated.
  const PairSide *own = &args->search.sides[0];
  if (warp_lane() == 0)
    args->values[row] = is_finite_f64(own->eta[row] + own->phi[row]) ? sum : NAN_F64;
}
WARP_KERNEL(sum_in_cones, PairValueArgs, sum_in_cone)

// ---- Columns of listed pairs ----

// A row without a partner gets the batch's first for the while.
STEP void fill_from_list(const PairSearch *search, PairList list, int32_t first, Tile *tile) {
  size_tile(tile, list.count - first);
  FOR_SLOTS (slot, tile) {
    const int32_t pair = first + place_in_tile(slot);
    const int32_t a = tile->rows[0][slot] = list.first ? list.first[pair] : pair;
    const int32_t b = tile->rows[1][slot] = max_i32(list.second[pair], 0);
    work_out_distances(search->sides, a, b, tile, slot);
    if (search->computed >> PAIR_MASS & 1)
      tile->given[PAIR_MASS][slot] = mass_of(sum_of(search->sides, a, b));
  }
  work_out_directions(search, tile);
}

STEP void describe_some_pairs(const PairColumnArgs *args, int32_t item) {
  const int32_t first = item * TILE_ROWS;
  Tile tile;
  fill_from_list(&args->search, args->list, first, &tile);
  for (int which = 0; which < N_PAIR_QUANTITIES; which++)
    if (args->quantities[which])
      FOR_SLOTS (slot, &tile)
        args->quantities[which][first + place_in_tile(slot)] = tile.given[which][slot];
  for (int side = 0; side < N_SIDES; side++)
    if (args->named[side])
      FOR_SLOTS (slot, &tile)
        args->named[side][first + place_in_tile(slot)] = args->names[side][tile.rows[side][slot]];
}
WARP_KERNEL(describe_pairs, PairColumnArgs, describe_some_pairs)

STEP void evaluate_some_pairs(const PairValueArgs *args, int32_t item) {
  const int32_t first = item * TILE_ROWS;
  Tile tile;
  double values[WARP_SLOTS] = {0};
  size_tile(&tile, args->list.count - first);
  if (args->search.sides[1].rows.count > 0) {
    fill_from_list(&args->search, args->list, first, &tile);
    evaluate_tile(&args->value, &tile, values);
  }
  FOR_SLOTS (slot, &tile) {
    const int32_t pair = first + place_in_tile(slot);
    args->values[pair] = args->list.second[pair] < 0 ? NAN_F64 : values[slot];
  }
}
WARP_KERNEL(evaluate_pairs, PairValueArgs, evaluate_some_pairs)
