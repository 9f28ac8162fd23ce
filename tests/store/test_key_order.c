// Rows come in the order of their key, however far from it they were.
#include "engine/store/key_order.h"
#include "tests/support/support.h"

enum { N_ROWS = 3000, FIRST = 5 };

// Rows come in clusters. So many of each cluster's cells are random, and the others rise.
static void assert_sorted(int cluster_rows, int n_random, bool clusters_rise) {
  int16_t clusters[N_ROWS];
  int32_t cells[N_ROWS];
  for (int row = 0; row < N_ROWS; row++) {
    clusters[row] = (int16_t)(row / cluster_rows * (clusters_rise ? 1 : -1));
    cells[row] =
        row % cluster_rows < n_random ? (int32_t)(rf_hash(&row, sizeof row) % N_ROWS) - 9 : row;
  }
  Field fields[] = {{{.type = TYPE_I16, .size = sizeof *clusters}, .role = ROLE_KEY},
                    {{.type = TYPE_I32, .size = sizeof *cells}, .role = ROLE_KEY}};
  const Layout layout = {.n_fields = 2, .n_keys = 2, .fields = fields};
  const void *values[] = {clusters, cells};
  KeyOrder keys = key_order(test_pool, &layout, values, N_ROWS);
  const int32_t *order = order_by_key(&keys, FIRST, N_ROWS);
  assert_int_equal(order == NULL, clusters_rise && n_random == 0);
  assert_int_equal(keys.n_unmoved, order && clusters_rise);
  bool seen[N_ROWS] = {0};
  for (int i = 0; order && i < N_ROWS - FIRST; i++) {
    const int row = FIRST + order[i], before = FIRST + order[max_i32(i - 1, 0)];
    assert_false(seen[row]);
    seen[row] = true;
    assert_true(clusters[before] < clusters[row] ||
                (clusters[before] == clusters[row] && cells[before] <= cells[row]));
  }
}

TEST_CASE(nearly_sorted_and_shuffled_rows) {
  assert_sorted(20, 0, true);
  assert_sorted(20, 1, true);
  assert_sorted(20, 20, true);
  assert_sorted(1000, 1000, true);
  assert_sorted(20, 1, false);
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(nearly_sorted_and_shuffled_rows)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
