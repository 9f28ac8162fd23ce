// The parts that both cell chains use, and the exponential of energy sharing.
#include "kernels/cells/components.h"
#include "kernels/pf/formulas.h"
#include "modules/cells/neighbours.h"
#include "recoflow/random.h"
#include "tests/pf/grid.h"

// Links join items that are equal modulo 7, in a random order and direction.
TEST_CASE(a_components_label_is_its_lowest_item) {
  enum { COUNT = 700, STRIDE = 7 };
  int32_t parent[COUNT], order[COUNT];
  Random random = random_stream(1, 2, 3);
  for (int32_t item = 0; item < COUNT; item++) {
    const int32_t other = random_index(&random, item + 1);
    parent[item] = order[item] = item;
    order[item] = order[other];
    order[other] = item;
  }
  for (int32_t i = 0; i < COUNT; i++) {
    const int32_t high = order[i], low = high - STRIDE;
    if (low >= 0) join_components(parent, i % 2 ? low : high, i % 2 ? high : low);
  }
  for (int32_t item = 0; item < COUNT; item++)
    assert_int_equal(component_of(parent, item), item % STRIDE);
}

static const char *described(const Neighbours *neighbours) {
  const char *description = "";
  for (int32_t cell = 0; cell < neighbours->n_cells; cell++)
    for (int32_t entry = neighbours->starts[cell]; entry < neighbours->starts[cell + 1]; entry++)
      description = rf_text(test_pool, "%s%d>%d:%d ", description, cell, neighbours->cells[entry],
                            neighbours->kinds[entry]);
  return rf_text(test_pool, "%sof %d", description, neighbours->n_entries);
}

TEST_CASE(links_are_selected_by_kind_and_reversed) {
  const Neighbours all = {.n_cells = 4,
                          .n_entries = 4,
                          .starts = (int32_t[]){0, 2, 3, 3, 4},
                          .cells = (int32_t[]){1, 2, 2, 2},
                          .kinds = (uint16_t[]){1, 6, 4, 2}};
  const Neighbours selected = select_neighbours(test_pool, &all, 2);
  const Neighbours reversed = reverse_neighbours(test_pool, &all);
  assert_string_equal(described(&selected), "0>2:2 3>2:2 of 2");
  assert_string_equal(described(&reversed), "1>0:1 2>0:6 2>1:4 2>3:2 of 4");
}

TEST_CASE(a_weight_is_a_power_of_two_to_float_precision_and_zero_beyond_reach) {
  const ClusterState cluster = {{0, 0, 0}, WEIGHT_SCALE};
  for (int step = 0; step <= 11 * 1024; step++) {
    const float x = (float)step / 1024;
    const double exact = (double)WEIGHT_SCALE * exp2(-(double)(x * x));
    assert_near((double)weight_on(cluster, vector_of(x, 0, 0)) / exact, 1, 3e-7);
  }
  assert_near((double)weight_on(cluster, vector_of(0, sqrtf(PROFILE_END - 0.4f), 0)), 0, 0);
  assert_near((double)weight_on(cluster, vector_of(0, 0, 1e18f)), 0, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_components_label_is_its_lowest_item),
      TEST(links_are_selected_by_kind_and_reversed),
      TEST(a_weight_is_a_power_of_two_to_float_precision_and_zero_beyond_reach),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
