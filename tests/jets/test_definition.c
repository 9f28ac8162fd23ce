// Seeded random events, many of them full of ties, against the plain loop that defines the jets.
#include "kernels/jets/particles.h"
#include "recoflow/random.h"
#include "tests/support/support.h"

enum { N_EVENTS = 40, MOST_PARTICLES = 90 };
enum { SPREAD, SPRAY_AT_SEAM, LATTICE, NEAR_BEAM, N_KINDS };

typedef struct {
  int count;
  Particle particles[MOST_PARTICLES];
} Event;

static Particle random_particle(Random *random, int number, FILE *file) {
  double pt = exp_f64(random_between(random, -2, 4)), eta = random_between(random, -3, 3);
  double phi = random_between(random, -PI_F64, 2 * PI_F64), mass = random_index(random, 3) * 0.4;
  switch (number % N_KINDS) {
  case SPRAY_AT_SEAM:
    eta = 0.4 * random_gaussian(random);
    phi = 0.4 * random_gaussian(random);
    break;
  case LATTICE: // equal weights, equal distances, distances of just R, and shared places
    pt = 1 << random_index(random, 2);
    eta = 0.25 * random_index(random, 9);
    phi = 0.25 * random_index(random, 9);
    mass = 0;
    break;
  case NEAR_BEAM: // where rounding throws a sum's rapidity far from its parts'
    eta = random_between(random, 17, 20);
    break;
  default:
    if (random_index(random, 8) == 0) pt = -pt;
  }
  fprintf(file, "%d,%.17g,%.17g,%.17g,%.17g\n", number, pt, eta, phi, mass);
  return particle_of(pt, eta, phi, mass);
}

static const Event *write_events(void) {
  Event *events = NEW(test_pool, Event, N_EVENTS);
  FILE *file = fopen("particles.csv", "w");
  fputs("event,pt,eta,phi,mass\n", file);
  for (int e = 0; e < N_EVENTS; e++) {
    Random random = random_stream(17, (uint64_t)e, 0);
    events[e].count = e < 8 ? 1 + e : 1 + random_index(&random, MOST_PARTICLES);
    for (int i = 0; i < events[e].count; i++)
      events[e].particles[i] = random_particle(&random, e, file);
  }
  fclose(file);
  return events;
}

static double weight(const Particle *object, double power) {
  if (fabs(power) == 1) return power > 0 ? object->pt2 : 1 / object->pt2;
  return exp_f64(power * log_f64(object->pt2));
}

// Labels rise, so that the first of equals wins. It is its own if none is nearer than *dr2.
static int neighbour_of(const Event *event, const bool *left, int a, double *dr2) {
  const Particle *objects = event->particles;
  int neighbour = a;
  for (int b = 0; b < event->count; b++) {
    const double dy = objects[a].rapidity - objects[b].rapidity,
                 direct = fabs(objects[a].phi - objects[b].phi);
    const double dphi = direct < PI_F64 ? direct : 2 * PI_F64 - direct;
    if (b != a && left[b] && dy * dy + dphi * dphi < *dr2)
      *dr2 = dy * dy + dphi * dphi, neighbour = b;
  }
  return neighbour;
}

// Leaves each particle's jet in `owner`, as a label.
static void cluster(Event *event, double radius, double power, int *owner) {
  Particle *objects = event->particles;
  bool left[MOST_PARTICLES];
  for (int i = 0; i < event->count; i++) left[i] = objects[i].pt > 0, owner[i] = left[i] ? i : -1;
  for (;;) {
    int first = -1, second = -1;
    double least = HUGE_VAL;
    for (int a = 0; a < event->count; a++) {
      double dr2 = radius * radius;
      const int neighbour = left[a] ? neighbour_of(event, left, a, &dr2) : a;
      const double distance =
          fmin(weight(&objects[a], power), weight(&objects[neighbour], power)) * dr2;
      if (left[a] && distance < least)
        least = distance, first = min_i32(a, neighbour), second = max_i32(a, neighbour);
    }
    if (first < 0) return;
    left[second] = false;
    if (first != second) objects[first] = sum_of(&objects[first], &objects[second]);
    for (int i = 0; i < event->count; i++) owner[i] = owner[i] == second ? first : owner[i];
  }
}

// As `query` prints them: event, row, jet, and the jet's number of constituents.
static void print_constituents(FILE *to, int number, Event event, double radius, double power) {
  int owner[MOST_PARTICLES];
  cluster(&event, radius, power, owner);
  for (int i = 0; i < event.count; i++) {
    if (owner[i] < 0) continue;
    const double pt2 = event.particles[owner[i]].pt2;
    int jet = 0, size = 0;
    for (int j = 0; j < event.count; j++) {
      const double other = event.particles[j].pt2;
      jet += owner[j] == j && (other > pt2 || (other == pt2 && j < owner[i]));
      size += owner[j] == owner[i];
    }
    fprintf(to, "%d,%d,%d,%d\n", number, i, jet, size);
  }
}

TEST_CASE(random_events_give_the_jets_of_the_plain_loop) {
  static const struct {
    const char *algorithm;
    double radius, power;
    const char *options;
  } cases[] = {{"antikt", 0.4, -1, "--batch 1"},
               {"antikt", 2, -1, "--batch 7 --debug reverse"},
               {"kt", 0.5, 1, "--debug poison"},
               {"kt", 0.05, 1, "--batch 40 --debug plain"},
               {"cambridge", 0.25, 0, "--batch 3 --debug separate"},
               {"cambridge", 1.2, 0, "--debug poison,reverse"},
               {"generalised, power: 2", 1, 2, "--debug separate"},
               {"generalised, power: -0.3", 0.75, -0.3, ""}};
  const Event *events = write_events();
  for (int c = 0; c < COUNT_OF(cases); c++) {
    write_file("jets.yaml",
               rf_text(test_pool,
                       "nodes:\n"
                       "  particles: {module: table, params: {name: particles}}\n"
                       "  jets:\n"
                       "    inputs: {rows: particles}\n"
                       "    params: {algorithm: %s, radius: %g, min_pt: 0, mass: mass}\n"
                       "store: [jets, jet_constituents]\n",
                       cases[c].algorithm, cases[c].radius));
    recoflow("run jets.yaml -i particles.csv -o a.db %s", cases[c].options);
    FILE *expected = fopen("expected.csv", "w");
    fputs("event,row,jet,n_constituents\n", expected);
    for (int e = 0; e < N_EVENTS; e++)
      print_constituents(expected, e, events[e], cases[c].radius, cases[c].power);
    fclose(expected);
    const Outcome outcome = shell(
        "$RECOFLOW query a.db --format csv 'SELECT event, row, jet, n_constituents FROM jets JOIN"
        " jet_constituents USING (run, event, jet) WHERE run = :run ORDER BY 1, 2' | diff - "
        "expected.csv");
    if (outcome.status != 0)
      fail_msg("%s, R = %g: %.300s", cases[c].algorithm, cases[c].radius, outcome.out);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(random_events_give_the_jets_of_the_plain_loop)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
