// A prefilter for links that needs two bytes of each doublet. The lines of two aligned doublets
// meet the beam at nearly the same z0. Each doublet gets a span about its z0 that depends on its
// own hits alone, and may_be_aligned() or may_be_aligned_on_arc() holds only if the spans overlap.
//
// With the steps a and b in r, the lengths L and M and the slopes s and t = dz/dr, the triangle of
// link_cuts.h has A = |a b (s - t)|, g <= |a| + |b| and d <= L + M. So A <= k d g implies
//
//   |s - t| <= k (L + M) (1 / |a| + 1 / |b|) <= k (L^2 / q + q / a^2) + k (M^2 / q + q / b^2)
//
// for any area q that both doublets agree on, and their z0 differ by r |s - t| at the middle hit.
#pragma once

#include "kernels/tracking/link_cuts.h"

// The outermost bins also hold all that lies beyond them.
enum { Z0_BINS = 128 };

typedef struct {
  int32_t low, high; // bins; both belong to it
} Z0Span;

// Rounding and clamping keep the order of values, and so every overlap.
FORMULA int32_t z0_bin(float z0, float bins_per_cm) {
  return (int32_t)min_f32(max_f32(z0 * bins_per_cm + 0.5f * (float)Z0_BINS, 0), Z0_BINS - 1);
}

// On arcs the slopes may differ by a further bend max(|s|, |t|). Solved for |s - t|, that adds
// bend |t| / (1 - bend), and k grows by (1 + bend) / (1 - bend). The outer doublet allows for all
// of the bend, as if the inner added the most to its sine. Beyond these limits a span is the whole
// beam.
#define MOST_INNER_SINE 0.1f
#define MOST_BEND 0.2f

// The k above, with a margin.
FORMULA float z0_kink(float bound, bool on_arc) {
  return 1.01f * (on_arc ? (1 + MOST_BEND) / (1 - MOST_BEND) : 1) * sqrtf(bound);
}

// A middle hit. A doublet's span reaches by_length L^2 + by_step / a^2 to either side.
typedef struct ALIGNED(16) {
  float r, z, by_length, by_step;
} Pivot;

// The cut and z0 are rounded by less than `rounding` (r |s| + |z| (1 + r / |a|)) for each doublet.
// Adding `rounding` to the kink covers the first term, and `slack` the second.
FORMULA Pivot pivot_at(RadialPoint hit, float kink) {
  const float rounding = 2e-6f, r = hit.r, z = fabsf(hit.z);
  const float q = 0.3f * r * (r + z); // about a L, where the bound is tightest
  const float reach = (r > 1e-2f) & (r + z < 1e4f) ? r * (kink + rounding) : NAN;
  const float slack = rounding * (z + 1);
  const Pivot pivot = {r, hit.z, reach / q + slack / (r * r), reach * q + 2 * slack * r * r};
  return pivot;
}

// `extra` widens the span by that share of the slope. Whatever could overflow or vanish in the cut
// makes the width huge or NaN, and the span the whole beam.
FORMULA Z0Span z0_span(Pivot pivot, RadialPoint other, bool on_arc, float extra,
                       float bins_per_cm) {
  const float dr = other.r - pivot.r, dz = other.z - pivot.z, per_dr = 1 / dr;
  const float drop = pivot.r * dz * per_dr, z0 = pivot.z - drop;
  float width = pivot.by_length * (dr * dr + dz * dz) + pivot.by_step * per_dr * per_dr;
  if (on_arc) width += extra * fabsf(drop);
  const bool ordinary = width < 1e3f;
  const Z0Span span = {z0_bin(ordinary ? z0 - width : -INFINITY, bins_per_cm),
                       z0_bin(ordinary ? z0 + width : INFINITY, bins_per_cm)};
  return span;
}

FORMULA Z0Span inner_z0_span(Pivot pivot, RadialPoint first, bool on_arc, float dca_cut,
                             float bins_per_cm) {
  const bool covered = dca_cut < MOST_INNER_SINE * fabsf(first.r);
  return z0_span(pivot, first, on_arc, covered ? 0 : NAN, bins_per_cm);
}

FORMULA Z0Span outer_z0_span(Pivot pivot, RadialPoint last, bool on_arc, float max_curvature,
                             float bins_per_cm) {
  const float sine = 0.5f * max_curvature * fabsf(last.r) + MOST_INNER_SINE, bend = sine * sine;
  return z0_span(pivot, last, on_arc, bend <= MOST_BEND ? bend * (1.01f / (1 - MOST_BEND)) : NAN,
                 bins_per_cm);
}

// The spans of eight doublets, a byte for each. `lows` holds Z0_BINS - 1 - low.
enum { SPANS_PER_PACK = 8 };

typedef struct ALIGNED(16) {
  uint32_t lows[SPANS_PER_PACK / 4], highs[SPANS_PER_PACK / 4];
} SpanPack;

FORMULA void pack_span(SpanPack *pack, int32_t nth, Z0Span span) {
  ((uint8_t *)pack->lows)[nth] = (uint8_t)(Z0_BINS - 1 - span.low);
  ((uint8_t *)pack->highs)[nth] = (uint8_t)span.high;
}

// Bit k is set if the pack's kth span overlaps `own`. A sum reaches the top bit of its byte where
// a comparison holds, and the product gathers those bits.
FORMULA uint32_t overlapping_spans(SpanPack pack, Z0Span own) {
  const uint32_t each = 0x01010101u, tops = Z0_BINS * each;
  uint32_t bits = 0;
  UNROLL for (int word = 0; word < SPANS_PER_PACK / 4; word++) {
    const uint32_t starts_in_time = pack.lows[word] + (uint32_t)(own.high + 1) * each;
    const uint32_t lasts = pack.highs[word] + (uint32_t)(Z0_BINS - own.low) * each;
    bits |= (starts_in_time & lasts & tops) * 0x00204081u >> 28 << 4 * word;
  }
  return bits;
}
