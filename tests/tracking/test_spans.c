// The prefilter for links against the test that it stands in for, on seeded random triplets.
#include "kernels/tracking/z0_spans.h"
#include "recoflow/random.h"
#include "tests/support/support.h"

typedef struct {
  LinkCuts cuts;
  float bound, dca_cut, bins_per_cm;
  RadialPoint hits[3];
} Triplet;

static bool is_nearly_aligned(const Triplet *t) {
  const RadialPoint *hits = t->hits;
  return t->cuts.arc_length
             ? may_be_aligned_on_arc(&t->cuts, t->bound, t->dca_cut, hits[0], hits[1], hits[2])
             : may_be_aligned(triangle_of(hits[0], hits[1], hits[2]), t->bound);
}

static bool spans_overlap(const Triplet *t) {
  const bool on_arc = t->cuts.arc_length;
  const Pivot pivot = pivot_at(t->hits[1], z0_kink(t->bound, on_arc));
  const Z0Span inner = inner_z0_span(pivot, t->hits[0], on_arc, t->dca_cut, t->bins_per_cm);
  const Z0Span outer =
      outer_z0_span(pivot, t->hits[2], on_arc, t->cuts.max_curvature, t->bins_per_cm);
  return inner.low <= outer.high && outer.low <= inner.high;
}

static double any_scale(Random *random, double low, double high) {
  return pow(10, random_between(random, low, high));
}

static double either_sign(Random *random, double value) {
  return random_uniform(random) < 0.5 ? -value : value;
}

// Three hits on a line, of a size up to 10^decades times a tracker's. Narrow bins about the line's
// z0 hide no error of the spans.
static Triplet straight_triplet(Random *random, double decades) {
  const double size = any_scale(random, -decades, decades), r = size * any_scale(random, 0, 2);
  const double slope = either_sign(random, any_scale(random, -2, 1 + decades));
  const double z0 = either_sign(random, size * any_scale(random, -6, 2));
  const float theta_cut = random_uniform(random) < 0.1 ? 0 : (float)any_scale(random, -8, 0);
  Triplet t = {{.max_curvature = (float)any_scale(random, -4, decades - 1),
                .arc_length = random_uniform(random) < 0.5},
               alignment_bound((float)any_scale(random, -decades / 2, decades / 2), theta_cut),
               (float)any_scale(random, -3, decades),
               .bins_per_cm = (float)(any_scale(random, -1, 1.8) / fabs(z0))};
  for (int i = 0; i < 3; i++) {
    const double step = (i - 1) * r * any_scale(random, -1 - decades, 0);
    const double radius = r + (random_uniform(random) < 0.1 ? -step : step);
    t.hits[i] = (RadialPoint){(float)radius, (float)(z0 + slope * radius)};
  }
  return t;
}

// Moves an aligned triplet's hit along z for as long as it stays so.
static void bend_to_the_limit(Triplet *t, int hit, float direction) {
  for (int power = 60; power > -60; power--) {
    Triplet bent = *t;
    bent.hits[hit].z += ldexpf(direction, power);
    if (is_nearly_aligned(&bent)) *t = bent;
  }
}

TEST_CASE(the_spans_of_barely_aligned_doublets_overlap) {
  static const double decades[] = {0, 0, 1, 3, 6, 20};
  int n_aligned = 0;
  for (uint64_t i = 0; i < 600000; i++) {
    Random random = random_stream(1, i, 0);
    Triplet t = straight_triplet(&random, decades[i % COUNT_OF(decades)]);
    bend_to_the_limit(&t, random_uniform(&random) < 0.5 ? 0 : 2, (float)either_sign(&random, 1));
    if (!is_nearly_aligned(&t)) continue;
    n_aligned++;
    if (!spans_overlap(&t)) fail_msg("triplet %d is lost", (int)i);
  }
  assert_true(n_aligned > 400000);
}

TEST_CASE(equal_radii_and_values_that_are_no_numbers_lose_nothing) {
  static const float values[] = {0,  1e-40f, 1e-20f, 3,        3.0000002f, 7,
                                 -7, 1e19f,  3e38f,  INFINITY, NAN};
  static const float bounds[] = {0, 5e-6f, 1e6f};
  const int n = COUNT_OF(values);
  for (int i = 0; i < n * n * n * n * n * n * 2 * COUNT_OF(bounds); i++) {
    Triplet t = {
        {.max_curvature = 0.03f, .arc_length = i % 2}, bounds[i / 2 % 3], 0.15f, .bins_per_cm = 5};
    for (int hit = 0, rest = i / 6; hit < 3; hit++, rest /= n * n)
      t.hits[hit] = (RadialPoint){values[rest % n], values[rest / n % n]};
    if (is_nearly_aligned(&t) && !spans_overlap(&t)) fail_msg("triplet %d is lost", i);
  }
}

TEST_CASE(few_spans_of_unrelated_doublets_overlap) {
  int n_overlaps = 0;
  Random random = random_stream(2, 0, 0);
  for (int i = 0; i < 10000; i++) {
    const float z = (float)random_between(&random, -15, 15);
    const float s = (z - (float)random_between(&random, -12, 12)) / 7;
    const float t = (z - (float)random_between(&random, -12, 12)) / 7;
    const Triplet triplet = {.bound = alignment_bound(0.9f, 0.002f),
                             .bins_per_cm = Z0_BINS / 24.0f,
                             .hits = {{3, z - 4 * s}, {7, z}, {11, z + 4 * t}}};
    n_overlaps += spans_overlap(&triplet);
  }
  assert_in_range(n_overlaps, 100, 300);
}

static Z0Span any_span(Random *random) {
  const int32_t a = z0_bin((float)random_between(random, -80, 80), 1);
  const int32_t b = z0_bin((float)random_between(random, -80, 80), 1);
  return (Z0Span){min_i32(a, b), max_i32(a, b)};
}

TEST_CASE(packed_spans_compare_as_single_ones) {
  Random random = random_stream(3, 0, 0);
  for (int i = 0; i < 100000; i++) {
    SpanPack pack;
    const Z0Span own = any_span(&random);
    uint32_t expected = 0;
    for (int k = 0; k < SPANS_PER_PACK; k++) {
      const Z0Span other = any_span(&random);
      pack_span(&pack, k, other);
      expected |= (uint32_t)(own.low <= other.high && other.low <= own.high) << k;
    }
    assert_int_equal(overlapping_spans(pack, own), expected);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(the_spans_of_barely_aligned_doublets_overlap),
                                     TEST(equal_radii_and_values_that_are_no_numbers_lose_nothing),
                                     TEST(few_spans_of_unrelated_doublets_overlap),
                                     TEST(packed_spans_compare_as_single_ones)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
