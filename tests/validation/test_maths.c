// The elementary functions against the C library's long double ones.
#include "recoflow/random.h"
#include "tests/support/support.h"

#include <float.h>

enum { SAMPLES = 100000, ALLOWED_ULPS = 3 };

typedef struct {
  const char *name;
  float (*in_float)(float); // one of the two is set
  double (*in_double)(double);
  long double (*reference)(long double);
  double low, high; // where it is defined; sampled evenly and by order of magnitude
} Function;

static const Function functions[] = {
    {"exp_f32", exp_f32, NULL, expl, -110, 95},
    {"exp_f64", NULL, exp_f64, expl, -750, 715},
    {"log_f32", log_f32, NULL, logl, 0, (double)FLT_MAX},
    {"log_f64", NULL, log_f64, logl, 0, DBL_MAX},
    {"asinh_f32", asinh_f32, NULL, asinhl, -1e38, 1e38},
    {"asinh_f64", NULL, asinh_f64, asinhl, -1e307, 1e307},
    {"sin_f64", NULL, sin_f64, sinl, -1e6, 1e6},
    {"cos_f64", NULL, cos_f64, cosl, -1e6, 1e6},
    {"sinh_f64", NULL, sinh_f64, sinhl, -709, 709},
    {"cosh_f64", NULL, cosh_f64, coshl, -709, 709},
};

static void assert_close(const char *name, double x, double found, long double exact, bool single) {
  const double rounded = single ? (double)(float)exact : (double)exact;
  if (found == rounded || (isnan(found) && isnan(rounded))) return;
  const float size = fabsf((float)exact);
  const double ulp = single ? (double)(nextafterf(size, INFINITY) - size)
                            : nextafter(fabs(rounded), INFINITY_F64) - fabs(rounded);
  if (!(fabsl(found - exact) <= ALLOWED_ULPS * ulp))
    fail_msg("%s(%.17g) is %.17g, not %.17Lg", name, x, found, exact);
}

static void check(const Function *function, double x) {
  if (function->in_float) x = (double)(float)x;
  const double found =
      function->in_float ? (double)function->in_float((float)x) : function->in_double(x);
  assert_close(function->name, x, found, function->reference(x), function->in_float != NULL);
}

static double any_magnitude(Random *random, bool single) {
  const uint64_t bits = random_bits(random);
  return single ? (double)bits_float((uint32_t)bits) : bits_double(bits);
}

TEST_CASE(functions_are_within_three_ulps) {
  Random random = random_stream(1, 0, 0);
  for (size_t f = 0; f < sizeof functions / sizeof *functions; f++) {
    const Function *function = &functions[f];
    for (int i = 0; i < SAMPLES; i++) {
      check(function, random_between(&random, function->low, function->high));
      check(function, random_between(&random, -4, 4));
      const double x = any_magnitude(&random, function->in_float != NULL);
      if (x >= function->low && x <= function->high) check(function, x);
    }
  }
}

static void check_atan2(double y, double x) {
  assert_close("atan2_f64", y / x, atan2_f64(y, x), atan2l(y, x), false);
  const float up = (float)y, along = (float)x;
  assert_close("atan2_f32", y / x, (double)atan2_f32(up, along), atan2l(up, along), true);
}

TEST_CASE(atan2_is_within_three_ulps) {
  Random random = random_stream(2, 0, 0);
  for (int i = 0; i < SAMPLES; i++) {
    const double y = random_gaussian(&random), far = any_magnitude(&random, i % 2);
    check_atan2(y, random_gaussian(&random));
    check_atan2(far, any_magnitude(&random, i % 2));
    check_atan2(far, far * y);
  }
}

TEST_CASE(special_values_are_the_librarys) {
  const double values[] = {0.0, -0.0, 1.0, -1.0, INFINITY_F64, -INFINITY_F64, NAN_F64};
  for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
    for (size_t f = 0; f < sizeof functions / sizeof *functions; f++)
      check(&functions[f], values[i]);
    for (size_t j = 0; j < sizeof values / sizeof *values; j++) check_atan2(values[i], values[j]);
  }
  assert_int_equal(float_bits(log_f32(1.0f)), 0);
  assert_int_equal(double_bits(log_f64(1.0)), 0);
  assert_true(exp_f32(0.0f) == 1.0f && exp_f64(0.0) == 1.0);
}

TEST_CASE(wrapped_angles_keep_their_direction) {
  Random random = random_stream(3, 0, 0);
  for (int i = 0; i < SAMPLES; i++) {
    const double angle = i < 21 ? (i - 10) * PI_F64 : random_between(&random, -30, 30);
    const double wrapped = wrap_angle_f64(angle);
    const float single = wrap_angle_f32((float)angle);
    assert_true(fabs(wrapped) <= PI_F64 && fabsf(single) <= PI_F32);
    assert_true(fabs(remainder(wrapped - angle, 2 * PI_F64)) < 1e-14);
    assert_true(fabs(remainder((double)single - angle, 2 * PI_F64)) < 4e-6);
    if (fabs(angle) <= PI_F64) assert_true(wrapped == angle && single == (float)angle);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(functions_are_within_three_ulps),
      TEST(atan2_is_within_three_ulps),
      TEST(special_values_are_the_librarys),
      TEST(wrapped_angles_keep_their_direction),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
