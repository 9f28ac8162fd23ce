#include "tests/tracking/toy.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "recoflow/random.h"

#define LAST_RUN "run = (SELECT max(run) FROM runs)"

static const double b_field = 0.0114256972711507; // GeV/cm
static const double place_of_layer[TOY_LAYERS] = {3, 7, 11, 16, 32, 39.5, 49, -32, -39.5, -49};

ToyHit *add_toy_hit(ToyHits *hits, int event, int layer, double r, double phi, double z) {
  ToyHit *hit = APPEND(test_pool, hits->items, hits->count);
  *hit = (ToyHit){.event = event,
                  .layer = layer,
                  .module = hits->count,
                  .size = NO_SIZE,
                  .iphi = (int16_t)(uint16_t)lround(phi * 32768 / M_PI),
                  .x = (float)(r * cos(phi)),
                  .y = (float)(r * sin(phi)),
                  .z = (float)z,
                  .variance = 1e-6f};
  return hit;
}

ToyHit *add_crossing(ToyHits *hits, ToyTrack track, int layer, double r) {
  const double diameter = 2 * track.pt / b_field, turn = asin(r / diameter);
  return add_toy_hit(hits, track.event, layer, r, track.phi - turn,
                     track.z + track.cot_theta * diameter * turn);
}

void add_track(ToyHits *hits, ToyTrack track, const char *layers) {
  const double diameter = 2 * track.pt / b_field;
  for (; *layers; layers++) {
    const int layer = *layers - '0';
    const double place = place_of_layer[layer];
    add_crossing(hits, track, layer,
                 layer < TOY_BARRELS
                     ? place
                     : diameter * sin((place - track.z) / track.cot_theta / diameter));
  }
}

void add_random_tracks(ToyHits *hits, int event, int count) {
  Random random = random_stream(1, (uint64_t)event, 0);
  for (int i = 0; i < count; i++) {
    ToyTrack track = {.event = event, .z = 2 * (i % 5) - 4};
    track.pt = (i % 2 ? 1 : -1) * random_between(&random, 1, 5);
    track.phi = random_between(&random, -M_PI, M_PI);
    track.cot_theta = random_between(&random, -1.2, 1.2);
    track.z += 0.002 * random_gaussian(&random);
    add_track(hits, track, "0123");
  }
}

void write_hits(const ToyHits *hits, int n_events) {
  FILE *events = start_table("in/events.csv", "event\n");
  FILE *file = fopen("in/hits.csv", "w");
  assert_non_null(file);
  fputs("event,layer,module,size_y,iphi,x,y,z,var_x,var_y\n", file);
  for (int event = 0; event < n_events; event++) {
    fprintf(events, "%d\n", event);
    for (int i = 0; i < hits->count; i++) {
      const ToyHit *hit = &hits->items[i];
      if (hit->event != event) continue;
      fprintf(file, "%d,%d,%d,%d,%d,%.9g,%.9g,%.9g,%g,%g\n", event, hit->layer, hit->module,
              hit->size, hit->iphi, (double)hit->x, (double)hit->y, (double)hit->z,
              (double)hit->variance, (double)hit->variance);
    }
  }
  assert_int_equal(fclose(events) | fclose(file), 0);
}

void run_toy(const char *arguments) {
  (void)remove(DB);
  recoflow("run %s -i in -o " DB, arguments);
}

int64_t counter(const char *node, const char *name) {
  const char *sum =
      sql_text(DB, "SELECT sum(value) FROM counts WHERE node = '%s' AND name = '%s' AND " LAST_RUN,
               node, name);
  if (!sum) fail_msg("%s has no counter %s", node, name);
  return strtoll(sum, NULL, 10);
}

int64_t rejected_by(const char *node, const char *cut) {
  const char *sum = sql_text(
      DB, "SELECT sum(tested - passed) FROM cutflow WHERE node = '%s' AND cut = '%s' AND " LAST_RUN,
      node, cut);
  if (!sum) fail_msg("%s has no cut %s", node, cut);
  return strtoll(sum, NULL, 10);
}

void assert_no_rows(const char *query) {
  const int64_t count = sql_int(DB, "SELECT count(*) FROM (%s)", query);
  if (count) fail_msg("%lld rows in: %s", (long long)count, query);
}

void assert_same_rows(const char *query, const char *other) {
  const int64_t count = sql_int(DB, "SELECT count(*) FROM (%s)", query);
  if (!count) fail_msg("no rows in: %s", query);
  assert_int_equal(sql_int(DB, "SELECT count(*) FROM (%s)", other), count);
  assert_no_rows(rf_text(test_pool, "SELECT * FROM (%s) EXCEPT SELECT * FROM (%s)", query, other));
  assert_no_rows(rf_text(test_pool, "SELECT * FROM (%s) EXCEPT SELECT * FROM (%s)", other, query));
}
