// The functions that expressions add to maths.h, against the C library's long double ones.
#include "recoflow/functions.h"
#include "recoflow/random.h"
#include "tests/support/support.h"

#include <float.h>

enum { SAMPLES = 10000 };

static const double special[] = {
    0.0,     0.5,     1.0,       2.0,          3.0,    710.4, 0x1.6ac5b262ca1ffp849, // near n pi/2
    DBL_MAX, DBL_MIN, 0x1p-1074, INFINITY_F64, NAN_F64};

static double special_value(int i) { return i % 2 ? -special[i / 2] : special[i / 2]; }

static void assert_close(const char *name, double x, double y, double found, long double exact) {
  const double rounded = (double)exact;
  if (double_bits(found) == double_bits(rounded) || (isnan(found) && isnan(rounded))) return;
  if (found == rounded || !(fabsl(found - exact) <= 1e-12L * fabsl(exact) + 0x1p-1074L))
    fail_msg("%s(%.17g, %.17g) is %.17g, not %.17Lg", name, x, y, found, exact);
}

// Of any size, of a usual size, near 1, whole, or where exp overflows.
static double any_number(Random *random) {
  const double sign = random_index(random, 2) ? -1 : 1;
  switch (random_index(random, 5)) {
  case 0:
    return bits_double(random_bits(random));
  case 1:
    return sign * exp_f64(random_between(random, -5, 17));
  case 2:
    return sign * (1 + random_gaussian(random) * exp_f64(random_between(random, -36, 0)));
  case 3:
    return sign * floor(exp_f64(random_between(random, 0, 7.5)));
  default:
    return sign * random_between(random, 700, 712);
  }
}

TEST_CASE(functions_of_one_number_are_good_to_twelve_digits) {
  static const struct {
    const char *name;
    double (*own)(double);
    long double (*reference)(long double);
  } functions[] = {
      {"sin", any_sin_f64, sinl},    {"cos", any_cos_f64, cosl}, {"tan", tan_f64, tanl},
      {"asin", asin_f64, asinl},     {"acos", acos_f64, acosl},  {"sinh", any_sinh_f64, sinhl},
      {"cosh", any_cosh_f64, coshl}, {"tanh", tanh_f64, tanhl},  {"acosh", acosh_f64, acoshl},
      {"atanh", atanh_f64, atanhl},  {"log2", log2_f64, log2l},  {"log10", log10_f64, log10l}};
  Random random = random_stream(1, 0, 0);
  for (int f = 0; f < COUNT_OF(functions); f++)
    for (int i = 0; i < SAMPLES; i++) {
      const double x = i < 2 * COUNT_OF(special) ? special_value(i) : any_number(&random);
      assert_close(functions[f].name, x, 0, functions[f].own(x), functions[f].reference(x));
    }
}

TEST_CASE(so_are_functions_of_two) {
  enum { N = 2 * COUNT_OF(special) };
  Random random = random_stream(2, 0, 0);
  for (int i = 0; i < 5 * SAMPLES; i++) {
    const double x = i < N * N ? special_value(i / N) : any_number(&random);
    const double y = i < N * N ? special_value(i % N) : any_number(&random);
    assert_close("pow", x, y, pow_f64(x, y), powl(x, y));
    assert_close("hypot", x, y, hypot_f64(x, y), hypotl(x, y));
    const double in_range = random_between(&random, -700, 700) / log_f64(fabs(x));
    assert_close("pow", fabs(x), in_range, pow_f64(fabs(x), in_range), powl(fabs(x), in_range));
  }
}

TEST_CASE(whole_results_are_exact) {
  double power = 1;
  for (int n = 0; n <= 22; n++, power *= 10)
    assert_true(pow_f64(10, n) == power && log10_f64(power) == n);
  for (int n = -1000; n <= 1000; n++) assert_true(log2_f64(ldexp(1, n)) == n);
  assert_true(pow_f64(-3, 3) == -27 && pow_f64(49, 0.5) == 7 && hypot_f64(3, 4) == 5);
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(functions_of_one_number_are_good_to_twelve_digits),
                                     TEST(so_are_functions_of_two), TEST(whole_results_are_exact)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
