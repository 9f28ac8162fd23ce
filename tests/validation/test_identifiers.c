// Modules and particles under the identifiers that experiments give them.
#include "tests/validation/checks.h"

#define SIMULATED "cms-pixel-hlt --simulate 2 --set hits.simulation.pileup=3"

static void save(const char *path, const char *query) {
  write_file(path, recoflow("query t.db '%s' --format csv", query));
}

// The folder `plain`, and its tables as h, m and p of t.db.
static void make_events(void) {
  run_quickly(SIMULATED);
  recoflow("export " SIMULATED " -o plain");
  import_table("t.db", "h", "plain/hits.csv");
  import_table("t.db", "m", "plain/geometry/modules.csv");
  import_table("t.db", "p", "plain/particles.csv");
}

// The folder `in`, with this SQL for the modules' identifiers, and the geometry shuffled.
static void rename_modules(const char *module) {
  save("in/hits.csv", rf_text(test_pool,
                              "SELECT event, x, y, z, layer, var_x, var_y, size_y, %s AS module"
                              " FROM h",
                              module));
  save("in/modules.csv",
       rf_text(test_pool,
               "SELECT %s AS module, layer, x, y, z, r_xx, r_xy, r_xz, r_yx, r_yy,"
               " r_yz FROM m ORDER BY m.module * 7919 %% 1009",
               module));
}

static void assert_hits_carry(const char *module, const char *geometry) {
  run_quickly("cms-pixel-hlt %s -i in --set 'store=[hits]'", geometry);
  const char *sum = "SELECT count(*) || ' ' || sum((%s) %% 1000003 * layer) FROM %s";
  assert_string_equal(sql_text("t.db", sum, "module", "hits WHERE " LAST_RUN),
                      sql_text("t.db", sum, module, "h"));
}

TEST_CASE(modules_may_have_any_identifier_and_come_in_any_order) {
  make_events();
  rename_modules("module");
  const char *with_frames = output_hash("cms-pixel-hlt -g in -i in");
  const char *bare = output_hash("cms-pixel-hlt -i in --set shared.ideal_conditions=true");
  static const char *const identifiers[] = {"303042564 + 4096 * module", "(module + 1) << 40",
                                            "-9000000000000000000 + module"};
  for (int i = 0; i < COUNT_OF(identifiers); i++) {
    rename_modules(identifiers[i]);
    assert_string_equal(output_hash("cms-pixel-hlt -g in -i in"), with_frames);
    assert_string_equal(
        output_hash("cms-pixel-hlt -i in --set shared.ideal_conditions=true --batch 2"), bare);
    assert_hits_carry(identifiers[i], "-g in");
    assert_hits_carry(identifiers[i], "");
  }
}

// The hash is that of release 0.1.0, whose modules had 32 bits.
TEST_CASE(stored_hits_keep_their_hash) {
  assert_string_equal(output_hash(SIMULATED " --set 'store=[hits]'"),
                      "64f34e47dec278775c1e64b1b5085725");
}

TEST_CASE(particles_may_have_any_identifier) {
  make_events();
  const int64_t found = numerator("efficiency"), fakes = numerator("fake_rate");
  static const char *const identifiers[] = {"-2 - particle", "(particle << 44) - (1 << 62)"};
  for (int i = 0; i < COUNT_OF(identifiers); i++) {
    const char *own = identifiers[i];
    save("plain/hits.csv", rf_text(test_pool,
                                   "SELECT event, x, y, z, module, var_x, var_y, size_y,"
                                   " iif(particle < 0, 0, %s) AS particle FROM h",
                                   own));
    save("plain/particles.csv", rf_text(test_pool,
                                        "SELECT event, %s AS particle, pt, eta, phi, charge, vz,"
                                        " secondary FROM p ORDER BY event, pt",
                                        own));
    run_quickly("cms-pixel-hlt -g plain/geometry -i plain");
    assert_int_equal(numerator("efficiency"), found);
    assert_int_equal(numerator("fake_rate"), fakes);
    assert_int_equal(sql_int("t.db",
                             "SELECT count(*) FROM reference_particles r JOIN (SELECT event, pt,"
                             " %s AS own FROM p) p ON r.event = p.event AND particle = own"
                             " AND abs(r.pt - p.pt) < 1e-4 WHERE " LAST_RUN,
                             own),
                     denominator("efficiency"));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(modules_may_have_any_identifier_and_come_in_any_order),
      TEST(stored_hits_keep_their_hash),
      TEST(particles_may_have_any_identifier),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
