// The report's event display, as a browser shows it.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/store/browser.h"
#include "tests/support/support.h"

#define FEW_HITS "--set hits.simulation.pileup=1 --backend cpu"

static const char *use(const char *steps) { return browse("display_probe.js", steps); }

// The rest of the line that begins so.
static const char *line_of(const char *found, const char *start) {
  assert_contains(found, start);
  const char *rest = strstr(found, start) + strlen(start);
  return rf_text(test_pool, "%.*s", (int)strcspn(rest, "\n"), rest);
}

// Five cells in a row at phi = 0 and eta = 0, 0.1, ..., with identifiers that no double holds. In
// event 7 two seeds share the cell between them, and the last cell is too soft to be a seed. Event
// 8 is empty, and 9 fails.
#define CELL "900719925474099"
#define LAST_EVENT "9007199254740993"
#define FOLDER "<img src=x>"
static void run_row_of_cells(const char *options) {
  const char *cells = "cell,detector,depth,x,y,z\n", *links = "cell,neighbour,kind\n";
  for (int i = 1; i <= 5; i++) {
    cells = rf_text(test_pool, "%s" CELL "%d,0,1,100,0,%f\n", cells, i, 100 * sinh(0.1 * (i - 1)));
    if (i > 1)
      links = rf_text(test_pool, "%s" CELL "%d," CELL "%d,0\n" CELL "%d," CELL "%d,1\n", links, i,
                      i - 1, i - 1, i);
  }
  write_file(FOLDER "/cells.csv", cells);
  write_file(FOLDER "/neighbours.csv", links);
  write_file(FOLDER "/events.csv", "event\n7\n8\n9\n" LAST_EVENT "\n");
  write_file(FOLDER "/rechits.csv",
             "event,cell,energy\n"
             "7," CELL "1,20\n7," CELL "2,4\n7," CELL "3,10\n7," CELL "5,0.11\n"
             "9,1,5\n" LAST_EVENT "," CELL "4,6\n");
  assert_int_equal(
      shell("\"$RECOFLOW\" run cms-pf-hcal -g '" FOLDER "' -i '" FOLDER "' -o a.db %s", options)
          .status,
      3);
}

TEST_CASE(cells_have_their_clusters_colours_in_proportion_to_the_shares) {
  need_chromium();
  run_row_of_cells("");
  recoflow("report a.db");
  const char *found = use("look('whole'); zoomTo(0, 0.2, 0, 0.3);"
                          "say('first:', pointAt(0, -0.02, 0.03)); const [own] = tooltipColours();"
                          "say('seed', coloursAlong(0, -0.05, 0.05, 0.03, [own]));"
                          "say('soft:', pointAt(0, 0.4, 0.03), tooltipColours().length);"
                          "say('gap:', pointAt(0, 0.3, 0.03), pictureOf(0)(0.31, 0.03));"
                          "say('middle:', pointAt(0, 0.1, 0.03)); const both = tooltipColours();"
                          "say('colours', both[0] === own, both[1] === own);"
                          "say('stripes', ...coloursAlong(0, 0.05, 0.15, 0.03, both))");
  assert_contains(line_of(found, "whole:"), "2 clusters, 4 rechits, 1 shared");
  assert_contains(line_of(found, "first: "),
                  "rechit " CELL
                  "1, in hb1 | E 20 GeV, ET 20 GeV | η 0, φ 0 rad | 100% to cluster 0 (E 2");
  assert_true(strtod(line_of(found, "seed "), NULL) >= 95);
  assert_lines(found, "rechit " CELL
                      "5, in hb1 | E 0.11 GeV, ET 0.1018 GeV | η 0.4, φ 0 rad | in no cluster 0\n"
                      "gap: nothing 255, 255, 255\n"
                      "colours true false");

  const double share = 100 * sql_real("a.db", "SELECT fraction FROM pf_fractions WHERE cell = " CELL
                                              "2 AND cluster = 0");
  assert_true(share > 55 && share < 90);
  assert_contains(line_of(found, "middle: "), rf_text(test_pool, "| %.3g%% to cluster 0 (", share));
  assert_contains(line_of(found, "middle: "),
                  rf_text(test_pool, "| %.3g%% to cluster 1 (", 100 - share));
  char *second;
  assert_near(strtod(line_of(found, "stripes "), &second), share, 3);
  assert_near(strtod(second, NULL), 100 - share, 3);
}

TEST_CASE(buttons_and_keys_step_through_full_empty_and_failed_events) {
  need_chromium();
  run_row_of_cells("--storage packed");
  run_row_of_cells("--storage columns --label '</script><img src=x>{{events}}'");
  recoflow("report a.db:1 a.db:2 --event " LAST_EVENT ",0-9,7");
  const char *found = use("press('ArrowLeft'); look('start');"
                          "click('Next'); look('next');"
                          "press('ArrowRight'); look('right');"
                          "press('ArrowRight'); press('ArrowRight'); look('end');"
                          "click('Previous'); press('ArrowLeft'); zoomTo(0, 0, 0, 0.5);"
                          "choose('Run', runs[1].name); look('other run'); say('zoom', axesOf(0));"
                          "say('runs', textsOf('select[name=Run] option'));"
                          "choose('Event', '" LAST_EVENT "'); look('menu'); say('anew', axesOf(0));"
                          "scrollTo(0, 0); press('ArrowRight'); look('out of sight')");
  assert_lines(line_of(found, "start:"),
               "1 of 4\nEvent " LAST_EVENT ".\n1 cluster, 1 rechit, 0 shared");
  assert_lines(line_of(found, "next:"), "2 of 4\nEvent 7.\n2 clusters, 4 rechits");
  assert_lines(line_of(found, "right:"), "3 of 4\nEvent 8.\nThere is nothing to draw");
  assert_lines(
      line_of(found, "end:"),
      "4 of 4\nEvent 9 failed: \n&lt;img src=x&gt;/rechits.csv\ncell 1 is not in the geometry");
  assert_lines(line_of(found, "other run:"), "2 of 4\nEvent 7.\n2 clusters, 4 rechits");
  assert_lines(found, "zoom -0.5 to 0.5, -0.5 to 0.5\n"
                      "anew -3.1 to 3.1, -3.1 to 3.1\n"
                      ",&lt;/script&gt;&lt;img src=x&gt;{{events}}");
  assert_string_equal(line_of(found, "menu:"), line_of(found, "start:"));
  assert_string_equal(line_of(found, "out of sight:"), line_of(found, "start:"));
}

TEST_CASE(overlapping_calorimeters_have_the_same_axes_and_no_ratio) {
  need_chromium();
  recoflow("run cms-pf --simulate 6 --backend cpu -o a.db");
  recoflow("report a.db");
  const char *found = use("look('first'); say('whole', axesOf(0), '=', axesOf(1));"
                          "zoomTo(1, 2, 1, 0.5); say('zoomed', axesOf(0), '=', axesOf(1));"
                          "choose('Layer', 'hcal_rechits: hb2'); look('layer');"
                          "send('dblclick', 0, 2, 1); say('back', axesOf(0), '=', axesOf(1));"
                          "const charts = Object.values(Chart.instances);"
                          "say('ratios', charts.filter(chart => chart.scales.ratio).length);"
                          "say('of two nodes', charts.some(chart => chart.data.datasets.some("
                          "  dataset => dataset.label === 'ecal_pf_clusters')))");
  assert_lines(found, "1 of 5\n"
                      "whole -3.1 to 3.1, -3.1 to 3.1 = -3.1 to 3.1, -3.1 to 3.1\n"
                      "zoomed 1.5 to 2.5, 0.5 to 1.5 = 1.5 to 2.5, 0.5 to 1.5\n"
                      "back -3.1 to 3.1, -3.1 to 3.1 = -3.1 to 3.1, -3.1 to 3.1\n"
                      "ratios 0\n"
                      "of two nodes true");
  assert_lines(line_of(found, "first:"),
               sql_text("a.db", "SELECT group_concat(line, char(10)) FROM (SELECT printf('(%%s)%%d "
                                "clusters', node, count(*))"
                                " AS line FROM pf_clusters WHERE event = 0 GROUP BY node)"));
  assert_contains(line_of(found, "layer:"),
                  sql_text("a.db",
                           "SELECT printf('(%%s)%%d clusters', node, count(*)) FROM pf_clusters"
                           " WHERE event = 0 AND depth = 2 AND abs(eta) < 1.392"));
}

TEST_CASE(jets_ring_topological_clusters_whose_cells_lie_where_the_geometry_says) {
  need_chromium();
  recoflow("export atlas-jets --simulate 1 " SMALL_CALORIMETER " --format csv -o made");
  recoflow("run atlas-jets -g made/geometry -i made -o a.db --set jets.radius=0.7 --set "
           "'store=[calo_clusters, calo_cells, jets]'");
  recoflow("report a.db");
  import_table("a.db", "geometry", "made/geometry/cells.csv");
  const char *seed =
      "FROM geometry WHERE rowid - 1 = (SELECT seed_cell FROM calo_clusters WHERE cluster = 0)";
  const char *found =
      use(rf_text(test_pool,
                  "look('first'); say('legend', legendOf(0)); say('rim:', pointAt(0, %s));"
                  "choose('Layer', 'cells: %s'); say('seed:', pointAt(0, %s))",
                  sql_text("a.db", "SELECT (eta - 0.7) || ', ' || phi FROM jets WHERE jet = 0"),
                  sql_text("a.db", "SELECT iif(sampling = 2, 'EMB2', 'TileBar0') %s", seed),
                  sql_text("a.db", "SELECT eta || ', ' || phi %s", seed)));
  assert_contains(found,
                  sql_text("a.db", "SELECT printf('%%d clusters, %%,d cells, ', count(DISTINCT "
                                   "cluster), count(DISTINCT cell)) FROM calo_cells"));
  assert_contains(found,
                  sql_text("a.db", "SELECT count(*) || ' jets of R = 0.7 (jets)' FROM jets"));
  assert_near(strtod(line_of(found, "rim: jet 0 (jets) | pT "), NULL) /
                  sql_real("a.db", "SELECT max(pt) FROM jets"),
              1, 1e-3);
  assert_contains(
      line_of(found, "seed: "),
      sql_text("a.db",
               "SELECT 'cell ' || seed_cell || ', in ' FROM calo_clusters WHERE cluster = 0"));
  assert_near(strtod(line_of(found, "100% to cluster 0 (E "), NULL) /
                  sql_real("a.db", "SELECT energy / 1000 FROM calo_clusters WHERE cluster = 0"),
              1, 1e-3);
}

// Zooms to the outermost hit of the hardest track of the last run's event 1, and points at it and
// at the track before it. Returns the steps, and the lines to expect.
static const char *follow_hardest_track(const char **expected) {
  sql_run("a.db", "CREATE VIEW hardest AS SELECT track, hit, x, y, z FROM track_hits JOIN hits "
                  "USING (run, event, hit)"
                  " WHERE (run, event, track) = (SELECT run, event, track FROM tracks WHERE run = "
                  "1 AND event = 1"
                  " AND quality = 6 ORDER BY pt DESC) ORDER BY position DESC");
  *expected = sql_text("a.db", "SELECT printf('hit: hit %%d, in layer \ncm | track %%d,\nline: "
                               "track %%d,', hit, track, track) FROM hardest");
  const char *last = sql_text("a.db", "SELECT x || ', ' || y FROM hardest");
  const char *before = sql_text("a.db", "SELECT x || ', ' || y FROM hardest LIMIT 1 OFFSET 1");
  return rf_text(
      test_pool,
      "{ const [x, y] = [%s], [x0, y0] = [%s], step = 0.2 / Math.hypot(x - x0, y - y0);"
      "zoomTo(0, x, y, Math.hypot(x, y) / 20); zoomTo(0, x, y, 0.5); say('hit:', pointAt(0, x, y));"
      "say('line:', pointAt(0, x + step * (x0 - x), y + step * (y0 - y))); }",
      last, before);
}

TEST_CASE(tracks_run_through_their_hits_in_every_storage) {
  need_chromium();
  static const char *const storages[] = {"rows", "packed", "columns"};
  for (int i = 0; i < COUNT_OF(storages); i++)
    recoflow("run cms-pixel --simulate 2 " FEW_HITS " -o a.db --storage %s --label %s"
             " --set 'store=[hits, tracks, track_hits, vertices]'",
             storages[i], storages[i]);
  recoflow("report a.db:1 a.db:2 a.db:3 --event 1 --no-rerun");
  const char *expected, *steps = follow_hardest_track(&expected);
  const char *found =
      use(rf_text(test_pool,
                  "%s say('vertex:', pointAt(1, %f, 0));"
                  "for (const run of runs) { choose('Run', run.name); look(run.name);"
                  "  say(run.name, 'has', pointAt(0, %s)); }"
                  "choose('Tracks', 'pT ≥ 2 GeV'); look('cut')",
                  steps, sql_real("a.db", "SELECT z FROM vertices WHERE event = 1 AND vertex = 0"),
                  sql_text("a.db", "SELECT x || ', ' || y FROM hardest")));
  assert_lines(found, expected);
  assert_contains(found, "vertex: vertex 0, the primary | z ");
  for (int i = 0; i < COUNT_OF(storages); i++) {
    assert_string_equal(line_of(found, rf_text(test_pool, "%s has ", storages[i])),
                        line_of(found, "hit: "));
    assert_contains(
        line_of(found, rf_text(test_pool, "%s: ", storages[i])),
        sql_text("a.db", "SELECT printf('x–y%%,d hits', count(*)) FROM hits WHERE event = 1"));
  }
  assert_contains(
      line_of(found, "cut:"),
      sql_text("a.db", "SELECT printf('r–z%%d of %%d high-purity tracks', sum(pt >= 2), count(*))"
                       " FROM tracks WHERE event = 1 AND quality = 6"));
}

TEST_CASE(whole_tracker_tracks_get_the_hits_that_the_run_did_not_store) {
  need_chromium();
  recoflow("run acts-generic --simulate 2 " FEW_HITS
           " -o a.db --set 'store=[hits, tracks, track_hits]'");
  recoflow("run acts-generic --simulate 2 " FEW_HITS " -o a.db --storage none");
  recoflow("report a.db:2 --event 1");
  const char *expected, *found = use(follow_hardest_track(&expected));
  assert_lines(found, expected);
}

TEST_CASE(each_branch_has_its_own_tracks_and_jets) {
  need_chromium();
  write_file(
      "two.yaml",
      "extends: cms-pixel\nnodes:\n"
      "  stiff: {module: selection, inputs: {ntuplets: fit}, params: {quadruplet_min_pt: 2}}\n"
      "  jets: {inputs: {rows: stiff}}\n");
  recoflow("run two.yaml --simulate 1 " FEW_HITS " -o a.db");
  recoflow("report a.db");
  const char *found = use("look('both')");
  assert_lines(found, sql_text("a.db", "SELECT group_concat(line, char(10)) FROM (SELECT "
                                       "printf('r–z (%%s)%%d high-purity', node, count(*))"
                                       " AS line FROM tracks WHERE quality = 6 GROUP BY node)"));
  assert_lines(found, "x–y (stiff)\nx–y (vertices)\nHigh-purity tracks (stiff)");
  assert_null(strstr(found, "High-purity tracks (vertices)"));
}

TEST_CASE(a_gated_event_says_what_did_not_run) {
  need_chromium();
  recoflow("run trigger-menu --simulate 8 " FEW_HITS " -o a.db");
  static const char first[] = "SELECT event FROM decisions WHERE node = '%s' AND accepted = %d";
  recoflow("report a.db --event %s,%s", sql_text("a.db", first, "seed", 0),
           sql_text("a.db", first, "two_jets", 1));
  const char *found = use("look('rejected'); click('Next'); look('accepted');"
                          "say('legends', [2, 3, 4].map(legendOf))");
  const char *rejected = line_of(found, "rejected:");
  assert_lines(rejected,
               "The node cells did not run, since seed did not accept it.\nParticle-flow clusters");
  assert_null(strstr(rejected, "Topological"));
  assert_lines(line_of(found, "accepted:"),
               "Accepted by seed, two_jets\nx–y\nTopological clusters\nHigh-purity tracks");
  assert_lines(line_of(found, "legends"),
               "R = 0.4 (jets)\nR = 0.4 (hcal_jets)\nR = 0.4 (track_jets)");
}

TEST_CASE(without_its_inputs_the_display_says_what_to_store) {
  need_chromium();
  recoflow("export cms-pixel --simulate 2 --set hits.simulation.pileup=5 -o first");
  recoflow("run cms-pixel -g first -i first -o a.db");
  recoflow("run cms-pixel -g first -i first -o a.db --storage none --label none");
  recoflow("run cms-pixel -g first -i first -o a.db --label columns"
           " --set 'store=[{table: hits, columns: [z]}, tracks, track_hits, vertices]'");
  run_row_of_cells("--label cells");
  assert_int_equal(shell("rm -r first '" FOLDER "'").status, 0);
  recoflow("export cms-pixel --simulate 2 --set hits.simulation.pileup=5 --seed 7 -o first");
  assert_contains(shell("\"$RECOFLOW\" report a.db:1 a.db:2 a.db:3 a.db:4").err,
                  "its input or the program has changed");
  const char *found =
      use("look('usual');"
          "for (const run of runs.slice(1)) { choose('Run', run.name); look(run.name) }"
          "say('bubble:', pointAt(0, 0, 0))");
  assert_lines(line_of(found, "usual:"),
               "Event 0. It could not be computed again\n"
               "add `hits` to the pipeline's `store` list.\nHigh-purity tracks");
  assert_lines(line_of(found, "none:"),
               "`track_hits`\nand give --storage rows\nThere is nothing to draw");
  assert_lines(line_of(found, "columns:"), "`when` or `columns`\nHigh-purity tracks");
  assert_lines(line_of(found, "cells:"),
               "Event 7.\nCells are drawn only if\n(multi_depth)2 clusters");
  assert_contains(found, "bubble: cluster 0 | E 2");
}

TEST_CASE(runs_of_the_first_release_are_displayed) {
  need_chromium();
  assert_int_equal(
      shell("gzip -dc \"$RECOFLOW_SOURCE/tests/released/packed.db.gz\" >old.db").status, 0);
  recoflow("report old.db:1 old.db:2");
  const char *found =
      use("click('Next'); look('tracks'); choose('Run', runs[1].name); look('clusters')");
  assert_lines(line_of(found, "tracks:"), "Event 1. It was computed again\nx–y");
  assert_lines(line_of(found, "clusters:"), "Event 1. It was computed again\n rechits, ");
}

TEST_CASE(wrong_events_are_refused) {
  run_row_of_cells("");
  assert_refused("--event|run 1 of a.db has no finished event '5'", "report a.db --event 7,5");
  assert_refused("no finished event '9'", "report a.db --event 9");
  assert_refused("no finished event '10-20'", "report a.db --event 10-20");
  assert_refused("--event|as in 0-7,12|'8-7'", "report a.db --event 8-7");
  assert_refused("--event|as in 0-7,12|'7)'", "report a.db --event '7) OR (1'");
  assert_refused("--event|as in 0-7,12", "report a.db --event ,");
  recoflow("run cms-pf-hcal --simulate 101 --storage none -o b.db");
  assert_refused("--event|at most 100 events", "report b.db --event 0-100");
  assert_refused("--event|at most 100 events", "report b.db --event 0-60,50-200");
  recoflow("report b.db --event 0-60,50-99 --no-rerun");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(cells_have_their_clusters_colours_in_proportion_to_the_shares),
      TEST(buttons_and_keys_step_through_full_empty_and_failed_events),
      TEST(overlapping_calorimeters_have_the_same_axes_and_no_ratio),
      TEST(jets_ring_topological_clusters_whose_cells_lie_where_the_geometry_says),
      TEST(tracks_run_through_their_hits_in_every_storage),
      TEST(whole_tracker_tracks_get_the_hits_that_the_run_did_not_store),
      TEST(each_branch_has_its_own_tracks_and_jets),
      TEST(a_gated_event_says_what_did_not_run),
      TEST(without_its_inputs_the_display_says_what_to_store),
      TEST(runs_of_the_first_release_are_displayed),
      TEST(wrong_events_are_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
