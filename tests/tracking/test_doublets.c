// The searches for doublets and links against a test of all combinations. The cuts are written out
// here a second time, in their published form, so that the product's shortcuts are checked too.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "recoflow/random.h"
#include "tests/tracking/toy.h"

#define STORED "cms-pixel-hlt --set 'store=[doublets, linked_doublets, ntuplets]' "

enum { N_PAIRS = 19, N_CUTS = 5, N_LINK_CUTS = 3 };

typedef struct {
  const char *name;
  int inner, outer, phi_cut;
  float z_min, z_max, dr_max;
} Pair;

static const Pair pairs[N_PAIRS] = {
    {"b1_b2", 0, 1, 522, -20, 20, 20}, {"b1_p1", 0, 4, 730, 0, 30, 9},
    {"b1_n1", 0, 7, 730, -30, 0, 9},   {"b2_b3", 1, 2, 522, -22, 22, 20},
    {"b2_p1", 1, 4, 626, 10, 30, 7},   {"b2_n1", 1, 7, 626, -30, -10, 7},
    {"p1_p2", 4, 5, 522, -70, 70, 5},  {"n1_n2", 7, 8, 522, -70, 70, 5},
    {"b3_b4", 2, 3, 626, -22, 22, 20}, {"b3_p1", 2, 4, 626, 15, 30, 6},
    {"b3_n1", 2, 7, 626, -30, -15, 6}, {"p2_p3", 5, 6, 522, -70, 70, 5},
    {"n2_n3", 8, 9, 522, -70, 70, 5},  {"b1_b3", 0, 2, 522, -20, 20, 20},
    {"b2_b4", 1, 3, 522, -22, 22, 20}, {"b1_p2", 0, 5, 522, 0, 30, 9},
    {"b1_n2", 0, 8, 522, -30, 0, 9},   {"p1_p3", 4, 6, 522, -70, 70, 9},
    {"n1_n3", 7, 9, 522, -70, 70, 9}};

// How a run departs from cms-pixel-hlt.
typedef struct {
  const char *options;
  int phi_cut; // 0 for each pair's own
  bool no_origin, no_momentum, no_size, ideal;
} Variant;

static float radius(const ToyHit *hit) { return sqrtf(hit->x * hit->x + hit->y * hit->y); }

static bool fails_size(const Variant *variant, const ToyHit *in, const ToyHit *out) {
  if (variant->no_size || in->size < 0) return false;
  if (in->layer == 0 && !variant->ideal && in->module / 8 % 2) return false;
  if (out->layer < TOY_BARRELS)
    return out->size > 0 && abs(out->size - in->size) > (in->layer == 0 ? 28 : 20);
  if (in->size > 0 && in->layer < 2 && in->size < (in->layer == 0 ? 36 : 28)) return true;
  const float slope = fabsf((in->z - out->z) / (radius(in) - radius(out)));
  return in->layer < TOY_BARRELS && !(fabsf((float)in->size - truncf(slope * 15.2f + 0.5f)) <= 20);
}

// How many cuts the hits pass before they fail one.
static int doublet_cuts_passed(const Variant *variant, const Pair *pair, const ToyHit *in,
                               const ToyHit *out) {
  if (in->z < pair->z_min || in->z > pair->z_max) return 0;
  const int turned = (uint16_t)(in->iphi - out->iphi);
  const int distance = turned < 32768 ? turned : 65536 - turned;
  if (distance > (variant->phi_cut ? variant->phi_cut : pair->phi_cut)) return 1;
  const float r_in = radius(in), r_out = radius(out), dr = r_out - r_in;
  if (!variant->no_origin &&
      (dr < 0 || dr > pair->dr_max || fabsf(in->z * r_out - r_in * out->z) > 12 * dr))
    return 2;
  const float dphi = (float)distance * (float)(M_PI / 32768), bend = 0.5f * 87.78f;
  if (!variant->no_momentum && dphi * dphi * (4 * bend * bend - r_in * r_out) > dr * dr) return 3;
  return fails_size(variant, in, out) ? 4 : N_CUTS;
}

static int link_cuts_passed(const ToyHit *a, const ToyHit *b, const ToyHit *c) {
  const float r1 = radius(a), r2 = radius(b), r3 = radius(c), g = fabsf(r1 - r3);
  const float d2 = g * g + (a->z - c->z) * (a->z - c->z);
  const float area = fabsf(a->z * (r2 - r3) + b->z * (r3 - r1) + c->z * (r1 - r2));
  if (!(area * (0.9f * sqrtf(d2)) <= (b->layer < TOY_BARRELS ? 0.002f : 0.003f) * d2 * g)) return 0;
  const float ux = a->x - b->x, uy = a->y - b->y, vx = c->x - b->x, vy = c->y - b->y;
  const float u = ux * ux + uy * uy, v = vx * vx + vy * vy;
  const float f = u * vy - v * uy, h = u * vx - v * ux, n = 1 / sqrtf(f * f + h * h);
  const float kappa = 2 * (ux * vy - uy * vx) * n;
  if (!(kappa <= 0.0328407225f)) return 1;
  const float x = kappa * b->x + n * f, y = kappa * b->y - h * n;
  return fabsf(sqrtf(x * x + y * y) - 1) < (a->layer == 0 ? 0.15f : 0.25f) * fabsf(kappa) ? 3 : 2;
}

typedef struct {
  int pair, inner, outer; // the hits are positions in the list of all events
  int n_links;
  bool continues;
} Doublet;

typedef struct {
  int count;
  Doublet *doublets;
  int64_t reached[N_PAIRS][N_CUTS + 1], links_reached[N_PAIRS][N_LINK_CUTS + 1];
} Found;

static void try_all(const ToyHits *hits, const Variant *variant, Found *found) {
  for (int p = 0; p < N_PAIRS; p++)
    for (int i = 0; i < hits->count; i++)
      for (int o = 0; o < hits->count && hits->items[i].layer == pairs[p].inner; o++) {
        const ToyHit *in = &hits->items[i], *out = &hits->items[o];
        if (out->layer != pairs[p].outer || out->event != in->event) continue;
        const int passed = doublet_cuts_passed(variant, &pairs[p], in, out);
        for (int cut = 0; cut <= passed; cut++) found->reached[p][cut]++;
        if (passed == N_CUTS)
          *APPEND(test_pool, found->doublets, found->count) = (Doublet){p, i, o, 0, false};
      }
  for (int i = 0; i < found->count; i++)
    for (int j = 0; j < found->count; j++) {
      Doublet *a = &found->doublets[i], *b = &found->doublets[j];
      if (a->outer != b->inner) continue;
      const int passed =
          link_cuts_passed(&hits->items[a->inner], &hits->items[a->outer], &hits->items[b->outer]);
      for (int cut = 0; cut <= passed; cut++) found->links_reached[a->pair][cut]++;
      a->n_links += passed == N_LINK_CUTS;
      b->continues |= passed == N_LINK_CUTS;
    }
}

static int row_in_event(const ToyHits *hits, int position) {
  int row = 0;
  for (int i = 0; i < position; i++) row += hits->items[i].event == hits->items[position].event;
  return row;
}

static void import_found(const ToyHits *hits, const Found *found) {
  FILE *file = fopen("found.csv", "w");
  assert_non_null(file);
  fputs("event,pair,inner,outer,n_links,continues\n", file);
  for (int i = 0; i < found->count; i++) {
    const Doublet d = found->doublets[i];
    fprintf(file, "%d,%d,%d,%d,%d,%d\n", hits->items[d.inner].event, d.pair,
            row_in_event(hits, d.inner), row_in_event(hits, d.outer), d.n_links, d.continues);
  }
  assert_int_equal(fclose(file), 0);
  import_table(DB, "found", "found.csv");
}

static void assert_cutflow(const char *node, int pair, const char *cuts, const int64_t *reached) {
  const RfNames names = rf_split_text(test_pool, cuts, " ");
  const char *expected = "";
  for (int i = 0; i < names.count; i++)
    expected = rf_text(test_pool, "%s%s %lld %lld; ", expected, names.items[i],
                       (long long)reached[i], (long long)reached[i + 1]);
  assert_string_equal(
      sql_text(DB,
               "SELECT group_concat(printf('%%s %%d %%d; ', cut, tested, passed), '')"
               " FROM (SELECT * FROM cutflow WHERE node = '%s' AND key = '%s'"
               " ORDER BY step)",
               node, pairs[pair].name),
      expected);
}

static void compare_with_brute_force(const ToyHits *hits, Variant variant) {
  Found found = {0};
  try_all(hits, &variant, &found);
  run_toy(rf_text(test_pool, STORED "--debug poison %s", variant.options));
  import_found(hits, &found);
  assert_same_rows("SELECT event, pair, \"inner\", \"outer\" FROM doublets",
                   "SELECT event, pair, \"inner\", \"outer\" FROM found");
  assert_same_rows(
      "SELECT event, \"inner\", \"outer\", n_links FROM linked_doublets",
      "SELECT event, \"inner\", \"outer\", n_links FROM found WHERE n_links OR continues");
  for (int p = 0; p < N_PAIRS; p++) {
    assert_cutflow("doublets", p, "z_window azimuth origin momentum cluster_size",
                   found.reached[p]);
    assert_cutflow("links", p, "alignment curvature closest_approach", found.links_reached[p]);
  }
  assert_string_equal(output_hash(STORED "-i in --no-cutflow %s", variant.options),
                      sql_text(DB, "SELECT output_hash FROM runs"));
}

// Hits at random within `spread` of an azimuth, in the layers whose digits are listed.
static void add_noise(ToyHits *hits, int event, const char *layers, double phi, double spread) {
  static const double places[] = {3, 7, 11, 16, 32, 39.5, 49, -32, -39.5, -49};
  Random random = random_stream(2, (uint64_t)event, 0);
  for (; *layers; layers++)
    for (int i = 0, layer = *layers - '0'; i < 45; i++) {
      const double place = places[layer] + random_between(&random, -0.3, 0.3);
      const double other =
          layer < TOY_BARRELS ? random_between(&random, -26, 26) : random_between(&random, 4.5, 16);
      const double angle = i < 3 ? phi : phi + random_between(&random, -spread, spread);
      ToyHit *hit = layer < TOY_BARRELS ? add_toy_hit(hits, event, layer, place, angle, other)
                                        : add_toy_hit(hits, event, layer, other, angle, place);
      hit->size = random_index(&random, 70) - 8;
      hit->module = random_index(&random, 96);
    }
}

// Events 0, 3 and 7 are empty.
static ToyHits write_random_events(void) {
  ToyHits hits = {0};
  add_noise(&hits, 1, "0123456789", M_PI, 0.08);
  add_noise(&hits, 2, "9876543210", 0, 0.08);
  add_noise(&hits, 4, "023589", -M_PI, 0.05);
  add_noise(&hits, 5, "0123456789", 1, M_PI);
  add_random_tracks(&hits, 5, 40);
  add_toy_hit(&hits, 6, 1, 7, M_PI, 0);
  write_hits(&hits, 8);
  return hits;
}

TEST_CASE(doublets_links_and_cutflows_equal_brute_force_for_any_bins_and_batches) {
  const ToyHits hits = write_random_events();
  static const char *const options[] = {"", "--batch 8", "--batch 3 --set shared.phi_bins=1",
                                        "--set shared.phi_bins=7", "--set shared.phi_bins=1024"};
  for (int i = 0; i < COUNT_OF(options); i++)
    compare_with_brute_force(&hits, (Variant){.options = options[i]});
  assert_true(rejected_by("doublets", "momentum") > 0 && rejected_by("links", "curvature") > 0);
}

TEST_CASE(so_they_do_without_vector_instructions_and_in_reverse) {
  const ToyHits hits = write_random_events();
  compare_with_brute_force(&hits, (Variant){.options = "--debug plain --batch 4"});
  compare_with_brute_force(&hits, (Variant){.options = "--debug reverse --batch 8"});
}

TEST_CASE(so_they_do_with_each_cut_switched_off) {
  need_full_speed();
  const ToyHits hits = write_random_events();
  const Variant variants[] = {
      {"--set doublets.do_z0_cut=false", .no_origin = true},
      {"--set doublets.do_pt_cut=false", .no_momentum = true},
      {"--set doublets.do_cluster_cut=false", .no_size = true},
      {"--set doublets.ideal_conditions=true", .ideal = true},
      {"--set doublets.phi_cut=32768", .phi_cut = 32768},
      {"--set doublets.phi_cut=32700 --set shared.phi_bins=4", .phi_cut = 32700}};
  for (int i = 0; i < COUNT_OF(variants); i++) compare_with_brute_force(&hits, variants[i]);
}

// One track, with 300 hits side by side in one layer.
static void compare_crowded_layer(int layer, double r, const char *other_layers) {
  ToyHits hits = {0};
  const ToyTrack track = {.pt = 2, .phi = 1, .cot_theta = 0.5};
  add_track(&hits, track, other_layers);
  for (int i = 0; i < 300; i++) add_crossing(&hits, track, layer, r + 0.001 * i);
  write_hits(&hits, 1);
  compare_with_brute_force(&hits, (Variant){.options = "--set fishbone=null"});
  assert_int_equal(counter("links", "links"), 300);
  assert_int_equal(counter("ntuplets", "rows"), 300);
  run_toy("cms-pixel-hlt");
  assert_int_equal(counter("selection", "high_purity"), 1);
}

TEST_CASE(no_capacity_limits_the_doublets_that_end_on_a_hit) { compare_crowded_layer(0, 3, "12"); }
TEST_CASE(no_capacity_limits_the_links_of_a_doublet) { compare_crowded_layer(2, 11, "01"); }

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(doublets_links_and_cutflows_equal_brute_force_for_any_bins_and_batches),
      TEST(so_they_do_without_vector_instructions_and_in_reverse),
      TEST(so_they_do_with_each_cut_switched_off),
      TEST(no_capacity_limits_the_doublets_that_end_on_a_hit),
      TEST(no_capacity_limits_the_links_of_a_doublet),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
