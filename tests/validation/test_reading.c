// Other people's hits: however a file names, measures and orders them, the tracks are the same.
#include "tests/validation/checks.h"

#define TOY "$RECOFLOW_SOURCE/examples/own-detector/detector.yaml"

static void save(const char *path, const char *query) {
  write_file(path, recoflow("query t.db '%s' --format csv", query));
}

#define EVENTS "--simulate 2 --set hits.simulation.pileup=3"
#define POSITIONS "event, layer_id, particle, x, y, z"

// Two events of the toy detector, in the folder `plain` and as the tables h, p and v of t.db.
// Run 1 reconstructs them as they are simulated, and run 2 from these columns of the hits.
static void make_events(const char *columns) {
  write_file("toy.yaml", recoflow("propose " TOY " " EVENTS " --min-pt 0.5"));
  run_quickly("toy.yaml " EVENTS);
  recoflow("export toy.yaml " EVENTS " -o plain");
  import_table("t.db", "h", "plain/hits.csv");
  import_table("t.db", "p", "plain/particles.csv");
  import_table("t.db", "v", "plain/vertices.csv");
  sql_run("t.db", "CREATE TABLE firsts AS SELECT event, min(rowid) AS first FROM h GROUP BY event;"
                  "ALTER TABLE h ADD hit;"
                  "UPDATE h SET hit = h.rowid - first FROM firsts WHERE firsts.event = h.event");
  save("plain/hits.csv", rf_text(test_pool, "SELECT %s FROM h", columns));
  run_quickly("toy.yaml -g plain/geometry -i plain");
  assert_between(metric("efficiency"), 0.95, 1);
}

// The last run has the tracks of the one before. `rows` gives each `hit` of an event the `row` that
// it has now.
static void assert_same_tracks(const char *rows) {
  const char *tracks = "CREATE TABLE %s AS SELECT event, sum(%s) AS hits, pt, eta, zip FROM tracks"
                       " CROSS JOIN track_hits USING (run, node, event, track) %s"
                       " WHERE quality = 6 AND run = (SELECT max(run) FROM runs) - %d"
                       " GROUP BY event, track";
  sql_run("t.db",
          "DROP TABLE IF EXISTS a; DROP TABLE IF EXISTS b; DROP TABLE IF EXISTS moves;"
          "CREATE TABLE moves(event INTEGER, hit INTEGER, row INTEGER, PRIMARY KEY (event, hit));"
          "INSERT INTO moves SELECT event, hit, row FROM (%s)",
          rows);
  sql_run("t.db", tracks, "a", "row * row", "CROSS JOIN moves USING (event, hit)", 1);
  sql_run("t.db", tracks, "b", "hit * hit", "", 0);
  const int64_t count = sql_int("t.db", "SELECT count(*) FROM a");
  assert_true(count > 100);
  assert_int_equal(sql_int("t.db", "SELECT count(*) FROM b"), count);
  assert_int_equal(sql_int("t.db", "SELECT count(*) FROM a JOIN b USING (event, hits)"
                                   " WHERE abs(a.pt / b.pt - 1) < 0.01"
                                   " AND abs(a.eta - b.eta) < 1e-3 AND abs(a.zip - b.zip) < 0.005"),
                   count);
}

#define SAME_ROWS "SELECT event, hit, hit AS row FROM h"

static void assert_scores_of_run(int run) {
  const char *ratios = "SELECT group_concat(numerator || '/' || denominator) FROM metrics"
                       " WHERE kind = 'ratio' AND %s";
  assert_string_equal(sql_text("t.db", ratios, LAST_RUN),
                      sql_text("t.db", ratios, rf_text(test_pool, "run = %d", run)));
}

TEST_CASE(x_y_z_and_the_layer_are_enough) {
  make_events(POSITIONS);
  save("bare/hits.csv", "SELECT event, x, y, z, layer FROM h");
  const Outcome outcome = shell("$RECOFLOW run toy.yaml -i bare -o t.db");
  assert_contains(outcome.err, "taken as the position in `layers`");
  assert_same_tracks(SAME_ROWS);
}

TEST_CASE(local_positions_and_module_frames_are_enough) {
  make_events(POSITIONS ", module");
  save("local/hits.csv", "SELECT event, layer_id, module, x_local, y_local FROM h");
  // Sorting by local and by global position would break exact ties differently.
  run_quickly("toy.yaml -g plain/geometry -i plain --set hits.keep_order=true");
  run_quickly("toy.yaml -g plain/geometry -i local --set hits.keep_order=true");
  assert_same_tracks(SAME_ROWS);
  run_quickly("toy.yaml -g plain/geometry -i local");
  save("local/hits.csv",
       "SELECT event, layer_id, module, x_local, y_local FROM h ORDER BY hit DESC");
  run_quickly("toy.yaml -g plain/geometry -i local");
  assert_same_tracks("SELECT event, hit, max(hit) OVER (PARTITION BY event) - hit AS row FROM h");
  assert_refused("no column 'x'|-g", "run toy.yaml -i local -o t.db");
}

TEST_CASE(names_units_order_and_unwanted_rows_change_nothing) {
  make_events(POSITIONS);
  sql_run("t.db", "CREATE TABLE mixed AS SELECT * FROM (SELECT 1 AS good, * FROM h UNION ALL"
                  " SELECT 0, * FROM h WHERE hit %% 3 = 0) ORDER BY (hit * 7919 + good) %% 1009");
  save("odd/points.csv", "SELECT good, 10 * z AS \"z [mm]\", 10 * y AS V, 10 * x AS U,"
                         " layer_id - 50 AS station, event AS trigger_number FROM mixed");
  write_file("odd.yaml",
             "extends: toy.yaml\n"
             "shared:\n"
             "  layers: {b1: {layer_id: -40}, b2: {layer_id: -30}, b3: {layer_id: -20},\n"
             "    b4: {layer_id: -10}, b5: {layer_id: [-1, 0]}, east1: {layer_id: 11},\n"
             "    east2: {layer_id: 12}, west1: {layer_id: 21}, west2: {layer_id: 22}}\n"
             "nodes: {hits: {tables: {hits: {file: points, where: {good: 1}, columns: {\n"
             "  event: trigger_number, layer_id: station, x: {from: U, scale: 0.1},\n"
             "  y: {from: V, scale: 0.1}, z: {from: 'z [mm]', scale: 0.1}}}}}}\n");
  run_quickly("odd.yaml -i odd");
  assert_same_tracks("SELECT * FROM (SELECT good, event, hit, row_number() OVER"
                     " (PARTITION BY event ORDER BY rowid) - 1 AS row FROM mixed) WHERE good");
}

// Neighbouring identifiers are this large, so a double cannot tell them apart.
#define LARGE "(1 << 62) + "

TEST_CASE(one_file_per_event_with_a_truth_table_and_64_bit_identifiers) {
  make_events(POSITIONS);
  for (int event = 0; event < 2; event++) {
    const char *tables[][2] = {{"hits", LARGE "hit AS hit_id, x, y, z, layer_id FROM h"},
                               {"truth", LARGE "hit AS hit_id, iif(particle < 0, 0, " LARGE
                                               "particle) AS particle FROM h"},
                               {"particles", LARGE
                                "particle AS particle, pt, eta, phi, charge, vx, vy, vz, secondary,"
                                " vertex FROM p"},
                               {"vertices", "vertex, z FROM v"}};
    for (int i = 0; i < COUNT_OF(tables); i++)
      save(rf_text(test_pool, "each/event00000000%d-%s.csv", event, tables[i][0]),
           rf_text(test_pool, "SELECT %s WHERE event = %d ORDER BY rowid %s", tables[i][1], event,
                   i ? "DESC" : ""));
  }
  assert_int_equal(shell("gzip each/*").status, 0);
  run_quickly("toy.yaml -i each");
  assert_same_tracks(SAME_ROWS);
  assert_scores_of_run(2);
  assert_int_equal(
      sql_int("t.db", "SELECT count(*) FROM reference_particles WHERE run = 3 AND (event, particle)"
                      " IN (SELECT event, " LARGE "particle FROM reference_particles)"),
      denominator("efficiency"));
}

TEST_CASE(a_displaced_beam_spot_is_subtracted_from_hits_and_truth) {
  make_events(POSITIONS);
  const char *spot = "--set 'shared.beam_spot=[0.25, -0.125, 2]'";
  save("moved/hits.csv",
       "SELECT event, layer_id, particle, x + 0.25 AS x, y - 0.125 AS y, z + 2 AS z FROM h");
  save("moved/particles.csv", "SELECT event, particle, pt, eta, phi, charge, secondary, vertex,"
                              " vx + 0.25 AS vx, vy - 0.125 AS vy, vz + 2 AS vz FROM p");
  save("moved/vertices.csv", "SELECT event, vertex, z + 2 AS z FROM v");
  run_quickly("toy.yaml -i moved %s", spot);
  assert_same_tracks(SAME_ROWS);
  assert_scores_of_run(2);

  run_quickly("toy.yaml -i plain --set shared.relative_to_beam=true %s", spot);
  assert_scores_of_run(2);
  run_quickly("toy.yaml " EVENTS " %s", spot);
  assert_scores_of_run(1);
}

TEST_CASE(a_field_along_minus_z_is_mirrored) {
  make_events(POSITIONS);
  save("mirrored/hits.csv", "SELECT event, layer_id, x, -y AS y, z FROM h");
  run_quickly("toy.yaml -i mirrored --set hits.tables.hits.columns.y.scale=-1");
  assert_same_tracks(SAME_ROWS);
  const char *charge = "SELECT sum(charge * event + charge) FROM tracks WHERE quality = 6 AND %s";
  assert_int_equal(sql_int("t.db", charge, LAST_RUN), sql_int("t.db", charge, "run = 2"));
}

TEST_CASE(exported_events_run_as_the_message_says) {
  const char *command = recoflow("export trackml-pixel --simulate 1 -o events --format npz"
                                 " --set hits.simulation.pileup=2 | cut -d' ' -f3- | tr -d '\\n'");
  assert_string_equal(output_hash("%s", command),
                      output_hash("trackml-pixel --simulate 1 --set hits.simulation.pileup=2"));
}

TEST_CASE(mistakes_in_the_description_are_named) {
  write_file("two.yaml", "shared: {b_field: 0.003, layers: {a: {volume_id: 1, layer_id: 1},\n"
                         "                                  b: {volume_id: -1, layer_id: 1}}}\n"
                         "nodes: {hits: {}}\n");
  const char *run = "run two.yaml -i in -o t.db";
  write_file("in/hits.csv", "x,y,z,volume_id,layer_id\n1,0,0,-1,1\n1,0,0,0,1\n");
  assert_refused("hits.csv:3|no layer has volume_id 0 and layer_id 1|where", "%s", run);
  assert_refused("layers.b|do not tell it from a", "%s --set 'shared.layers.b.volume_id=[2, 1]'",
                 run);
  assert_refused("shared.b_field|GeV/cm", "%s --set shared.b_field=0.5", run);
  write_file("in/hits.csv", "x,y,z,layer_id\n1,0,0,1\n");
  assert_refused("no column 'volume_id'|tables.hits.columns", "%s", run);
  write_file("in/hits.csv", "x,y,z,layer\n1,0,0,2\n");
  assert_refused("layer 2|count from 0|layer_id", "%s", run);
  write_file("in/hits.csv", "x,y,z,layer,var_x\n1,0,0,1,-1\n");
  assert_refused("hits.csv:2|var_x is negative", "%s", run);
}

TEST_CASE(mistakes_in_modules_and_truth_are_named) {
  const char *run = "run cms-pixel -g in -i in -o t.db";
  write_file("in/hits.csv", "x,y,z,layer,module,hit_id\n3,0,0,0,5,1\n");
  write_file("in/modules.csv", "module,layer\n5,1\n");
  assert_refused("hits.csv:2|layer 0|module 5 in 1", "%s", run);
  write_file("in/modules.csv", "module,layer\n0,0\n1,0\n2,0\n3,0\n4,0\n5,1\n");
  assert_refused("hits.csv:2|layer 0|module 5 in 1", "%s", run);
  write_file("in/modules.csv", "module,layer\n0,0\n");
  assert_refused("hits.csv:2|module 5 is not among", "%s", run);
  write_file("in/modules.csv", "module,layer\n5,0\n5,0\n");
  assert_refused("modules.csv:3|listed twice", "%s", run);
  write_file("in/modules.csv", "module,layer,x,y,z,r_xx,r_xy,r_xz,r_yx,r_yy,r_yz\n"
                               "5,0,3,0,0,0,10,0,0,0,10\n");
  assert_refused("modules.csv:2|unit vectors", "%s", run);
  write_file("in/modules.csv", "module,layer\n5,0\n");

  write_file("in/truth.csv", "hit_id,particle\n1,-7\n");
  write_file("in/particles.csv", "particle,px,py,pz,charge,vz\n-7,1,0,0,1,0\n-7,1,0,0,1,0\n");
  assert_refused("particles.csv:3|-7 is listed twice", "%s", run);
  assert_contains(shell("$RECOFLOW %s --set hits.tables.particles.file=mc", run).err,
                  "no table 'mc'");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(x_y_z_and_the_layer_are_enough),
      TEST(local_positions_and_module_frames_are_enough),
      TEST(names_units_order_and_unwanted_rows_change_nothing),
      TEST(one_file_per_event_with_a_truth_table_and_64_bit_identifiers),
      TEST(a_displaced_beam_spot_is_subtracted_from_hits_and_truth),
      TEST(a_field_along_minus_z_is_mirrored),
      TEST(exported_events_run_as_the_message_says),
      TEST(mistakes_in_the_description_are_named),
      TEST(mistakes_in_modules_and_truth_are_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
