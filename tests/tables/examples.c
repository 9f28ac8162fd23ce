#include "tests/tables/examples.h"

#include "recoflow/random.h"

void write_examples(void) {
  assert_int_equal(shell("awk '/^```$/ {to = \"\"} /^# [a-z]+[.]yaml$/ {to = $2} to {print > to}'"
                         " \"$RECOFLOW_SOURCE/docs/expressions.md\"")
                       .status,
                   0);
}

// Without the muons' own mass, m^2 = 2 pt1 pt2 (cosh(delta eta) - cos(delta phi)).
void write_muons(int n_events) {
  FILE *to = fopen("muons.csv", "w");
  assert_non_null(to);
  fputs("event,pt,eta,phi,charge\n", to);
  Random random = random_stream(91, 0, 0);
  for (int event = 0; event < n_events; event++) {
    const double pt = random_between(&random, 30, 60),
                 phi = random_between(&random, -PI_F64, PI_F64);
    const double eta[] = {random_between(&random, -1, 1), random_between(&random, -1, 1)};
    const double turn = random_between(&random, 2.5, 3.7);
    fprintf(to, "%d,%.17g,%.17g,%.17g,1\n", event, pt, eta[0], phi);
    fprintf(to, "%d,%.17g,%.17g,%.17g,-1\n", event,
            91.5 * 91.5 / (2 * pt * (cosh(eta[0] - eta[1]) - cos(turn))), eta[1],
            wrap_angle_f64(phi + turn));
    for (int soft = 0; soft < event % 4; soft++) {
      const double soft_pt = random_between(&random, 1, 16);
      const double soft_eta = random_between(&random, -3, 3);
      fprintf(to, "%d,%.17g,%.17g,%.17g,%d\n", event, soft_pt, soft_eta,
              random_between(&random, -PI_F64, PI_F64), soft % 2 ? 1 : -1);
    }
  }
  fclose(to);
}
