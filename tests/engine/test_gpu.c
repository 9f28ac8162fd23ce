// Skipped without a GPU.
#include "tests/support/support.h"

#include "engine/backend/backend.h"

// Sizes around a tile's, and more tiles than one look-back covers. The larger counts saturate.
TEST_CASE(scans_give_the_sums_of_the_cpu) {
  need_gpu();
  enum { LONGEST = 3000001 };
  static const int32_t sizes[] = {0, 1, 4095, 4096, 4097, 200000, LONGEST, 5};
  Backend cpu, gpu;
  Launcher on = {0};
  open_cpu_backend(&cpu, true);
  assert_null(open_cuda_backend(&gpu, 0));
  gpu.enter_thread(&gpu);
  Stream *stream = gpu.open_stream(&gpu, 0, &on);
  int32_t *counts = NEW(test_pool, int32_t, LONGEST + 1),
          *sums = NEW(test_pool, int32_t, LONGEST + 1);
  int32_t *on_gpu = gpu.allocate(&gpu, (LONGEST + 1) * sizeof *on_gpu);
  for (int round = 0; round < 2 * COUNT_OF(sizes); round++) {
    const int32_t n = sizes[round / 2];
    const size_t bytes = ((size_t)n + 1) * sizeof *counts;
    for (int32_t i = 0; i < n; i++) counts[i] = (i + round) % 7 * (round % 2 ? 100000 : 1);
    int32_t total, expected_total;
    gpu.set_constant(&gpu, on_gpu, counts, bytes);
    gpu.scan(stream, on_gpu, n, &total);
    gpu.read(stream, sums, on_gpu, bytes);
    cpu.scan(NULL, counts, n, &expected_total);
    assert_int_equal(total, expected_total);
    assert_memory_equal(sums, counts, bytes);
  }
  assert_null(gpu.error());
  gpu.release(&gpu, on_gpu);
  gpu.close_stream(&gpu, stream);
}

TEST_CASE(simulated_events_give_the_bits_of_the_cpu) {
  need_gpu();
  const RfNames pipelines = rf_split_text(
      test_pool,
      "demo cms-pixel-hlt cms-pixel-11_2 cms-pixel-phase2 cms-pixel-hion "
      "cms-pixel-raw cms-pixel-digis trackml-cells acts-generic trackml atlas-calo-offline "
      "atlas-calo-trigger cms-pf-hcal-trigger cms-pf-hcal-run1 cms-pf-ecal",
      " ");
  for (int i = 0; i < pipelines.count; i++)
    assert_contains(recoflow("verify %s --simulate 4 --debug poison", pipelines.items[i]),
                    "the same bits");
}

TEST_CASE(jets_and_menus_give_the_bits_of_the_cpu) {
  need_gpu();
  assert_contains(recoflow("verify trigger-menu --debug poison"), "the same bits");
  static const char *const settings[] = {
      "pileup_removal: softkiller", "algorithm: kt, min_pt: 0, pileup_removal: none",
      "algorithm: cambridge, radius: 1.5, pileup_removal: none",
      "algorithm: generalised, power: 0.5, mass: 140, pileup_removal: none"};
  for (int i = 0; i < COUNT_OF(settings); i++)
    recoflow("verify atlas-jets --simulate 4 --debug poison --set 'jets.params={%s}'", settings[i]);
  // Cells' centres lie on a lattice, which gives ties; tracks give thousands of particles.
  write_file("ties.yaml", "extends: [cms-pf-hcal, cms-pixel-hlt]\n"
                          "nodes:\n"
                          "  jets:\n"
                          "    inputs: {rows: [pf_clusters, selection.tracks]}\n"
                          "    params: {algorithm: cambridge, min_pt: 0}\n");
  recoflow("verify ties.yaml --simulate 4 --debug poison");
}

TEST_CASE(reference_events_give_the_bits_of_the_cpu) {
  need_gpu();
  need_reference_data();
  static const char *const cases[][3] = {
      {"cms-pixel-11_2", "cms-phase1", "cms-phase1/ttbar-pu50"},
      {"cms-pixel", "cms-phase1", "cms-phase1/opendata"},
      {"cms-pixel-hlt", "cms-phase1", "cms-phase1/ttbar-pu50"},
      {"trackml-pixel", "trackml", "trackml/full"},
      {"trackml", "trackml", "trackml/full"},
      {"acts-generic", "acts", "acts/pu200"},
      {"acts-generic", "acts", "acts/solenoid"},
      {"atlas-calo", "atlas-calo/geometry", "atlas-calo/ttbar"},
      {"atlas-jets", "atlas-calo/geometry", "atlas-calo/ttbar"},
      {"atlas-calo-offline", "atlas-calo/geometry", "atlas-calo/real"},
      {"cms-pf-hcal", "cms-hcal", "cms-hcal/ttbar"},
      {"cms-pf-hcal", "cms-hcal", "cms-hcal/dense"},
      {"cms-pf-ecal", "cms-hcal/real/ecal", "cms-hcal/real/ecal"}};
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_contains(recoflow("verify %s -g \"$DATA/%s\" -i \"$DATA/%s\"", cases[i][0], cases[i][1],
                             cases[i][2]),
                    "the same bits");
}

TEST_CASE(streams_and_memory_change_nothing_and_branches_take_their_own_streams) {
  need_gpu();
  const char *expected = output_hash("demo --backend cpu");
  assert_string_equal(output_hash("demo --backend cuda --streams 1 --batch 20"), expected);
  assert_string_equal(output_hash("demo --backend cuda --streams 5 --memory 40M"), expected);
  assert_string_equal(output_hash("demo --backend cuda --streams 3 --batch 20"), expected);
  assert_int_equal(sql_int("hashes.db", "SELECT count(DISTINCT stream) FROM timings WHERE run = 4"
                                        " AND node IN ('doublets', 'grow', 'pf_clusters')"),
                   3);
}

TEST_CASE(large_events_get_small_batches_and_little_memory) {
  need_gpu();
  recoflow("bench cms-pixel-11_2 --simulate 2 --set hits.simulation.pileup=200 --backend cuda"
           " --seconds 0.01 -o out.db");
  assert_in_range(sql_int("out.db", "SELECT value FROM figures WHERE name = 'batch'"), 2, 8);
  assert_in_range(sql_int("out.db", "SELECT value FROM figures WHERE name = 'memory_reserved'"), 1,
                  8000000000);
}

TEST_CASE(a_gated_source_gets_larger_batches) {
  need_gpu();
  recoflow("bench cms-pixel-11_2 --simulate 32 --set hits.simulation.pileup=5 --set hits.when=gate"
           " --set 'nodes.gate={module: decision, params: {prescale: 10}}' --backend cuda"
           " --seconds 0.01 -o out.db");
  assert_int_equal(sql_int("out.db", "SELECT value FROM figures WHERE name = 'batch'"), 256);
}

TEST_CASE(arcs_and_any_field_give_the_same_bits) {
  need_gpu();
  static const char *const fields[] = {"0.006", "-0.006", "0"};
  for (int i = 0; i < COUNT_OF(fields); i++)
    recoflow("verify trackml-pixel --simulate 2 --debug poison --set shared.b_field=%s"
             " --set shared.arc_length=true --set shared.stable_approach=true"
             " --set shared.extra_hits_advance=true --set shared.vertex_tie_break=true",
             fields[i]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(arcs_and_any_field_give_the_same_bits),
      TEST(scans_give_the_sums_of_the_cpu),
      TEST(large_events_get_small_batches_and_little_memory),
      TEST(a_gated_source_gets_larger_batches),
      TEST(simulated_events_give_the_bits_of_the_cpu),
      TEST(jets_and_menus_give_the_bits_of_the_cpu),
      TEST(reference_events_give_the_bits_of_the_cpu),
      TEST(streams_and_memory_change_nothing_and_branches_take_their_own_streams)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
