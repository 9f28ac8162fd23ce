// The random numbers have the right distributions, and streams are independent and repeatable.
#include "recoflow/random.h"
#include "tests/support/support.h"

enum { SAMPLES = 200000 };

// The mean of `count` values with this variance is within five standard errors of its expectation.
static void assert_mean(double sum, int count, double expected, double variance) {
  if (!(fabs(sum / count - expected) <= 5 * sqrt(variance / count)))
    fail_msg("the mean is %g, not %g", sum / count, expected);
}

static void assert_share(int passed, double expected) {
  assert_mean(passed, SAMPLES, expected, expected * (1 - expected));
}

TEST_CASE(continuous_distributions_match_their_integrals) {
  Random random = random_stream(1, 2, 3);
  for (int step = 1; step < 10; step++) {
    const double share = 0.1 * step, x = 0.7 * (step - 5);
    int uniform = 0, gaussian = 0, exponential = 0, index = 0;
    for (int i = 0; i < SAMPLES; i++) {
      uniform += random_uniform(&random) < share;
      gaussian += random_gaussian(&random) < x;
      exponential += random_exponential(&random) < step;
      index += random_index(&random, 10) < step;
    }
    assert_share(uniform, share);
    assert_share(index, share);
    assert_share(gaussian, 0.5 * erfc(-x / sqrt(2)));
    assert_share(exponential, 1 - exp(-step));
  }
}

TEST_CASE(poisson_has_its_mean_and_variance) {
  const double means[] = {0, 0.3, 50, 1300};
  const int count = 5000;
  Random random = random_stream(4, 5, 6);
  for (size_t m = 0; m < sizeof means / sizeof *means; m++) {
    const double mean = means[m];
    double sum = 0, squares = 0;
    for (int i = 0; i < count; i++) {
      const int32_t drawn = random_poisson(&random, mean);
      sum += drawn;
      squares += (drawn - mean) * (drawn - mean);
    }
    assert_mean(sum, count, mean, mean);
    assert_mean(squares, count, mean, mean + 2 * mean * mean);
  }
}

static double first_gaussian(uint64_t seed, uint64_t event, uint64_t purpose) {
  Random random = random_stream(seed, event, purpose);
  return random_gaussian(&random);
}

TEST_CASE(neighbouring_streams_are_uncorrelated) {
  double by_seed = 0, by_event = 0, by_purpose = 0, swapped = 0;
  for (uint64_t i = 0; i < SAMPLES; i++) {
    const double first = first_gaussian(1, i, 0);
    by_seed += first * first_gaussian(2, i, 0);
    by_event += first * first_gaussian(1, i + 1, 0);
    by_purpose += first * first_gaussian(1, i, 1);
    swapped += first * first_gaussian(i, 1, 0);
  }
  assert_mean(by_seed, SAMPLES, 0, 1);
  assert_mean(by_event, SAMPLES, 0, 1);
  assert_mean(by_purpose, SAMPLES, 0, 1);
  assert_mean(swapped, SAMPLES, 0, 1);
}

TEST_CASE(the_generator_gives_the_published_sequence) {
  Random random = {.state = 1234567};
  assert_int_equal(random_bits(&random), 6457827717110365317u);
  assert_int_equal(random_bits(&random), 3203168211198807973u);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(continuous_distributions_match_their_integrals),
      TEST(poisson_has_its_mean_and_variance),
      TEST(neighbouring_streams_are_uncorrelated),
      TEST(the_generator_gives_the_published_sequence),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
