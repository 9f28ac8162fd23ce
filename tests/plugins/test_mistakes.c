// An author's mistakes, each made in a copy of the template, and plug-ins that must be refused.
#include "recoflow/plugin.h"
#include "tests/plugins/building.h"

#define RUN \
  "\"$RECOFLOW\" run \"$TEMPLATE/isolation.yaml\" --simulate 1 --set hits.simulation.pileup=1 " \
  "--storage none -o out.db "

typedef struct {
  const char *edit;    // for sed
  const char *message; // its pieces, separated by '|'
} Mistake;

static Outcome compile_edited(const char *library, const char *edit) {
  write_file("edit.sed", edit);
  assert_int_equal(
      shell("rm -rf copy && cp -r \"$TEMPLATE\" copy && sed -i -f edit.sed copy/*.[ch]").status, 0);
  return compile_plugin(library, "copy/*.c");
}

static void build_edited(const char *library, const char *edit) {
  const Outcome outcome = compile_edited(library, edit);
  if (outcome.status != 0) fail_msg("%s:\n%s", edit, outcome.err);
}

static void assert_each_fails(const Mistake *mistakes, int count, int status) {
  for (int i = 0; i < count; i++) {
    build_edited("wrong.so", mistakes[i].edit);
    assert_failed(shell(RUN "--plugin wrong.so"), status, mistakes[i].message);
  }
}

TEST_CASE(these_do_not_compile) {
  const Mistake mistakes[] = {
      {"s/float min_pt,/int64_t min_pt; float/", "error|_Generic|min_pt"},
      {"s/{PARAM(Cone, radius, \"0.3\", \"\",/{CHOICE_PARAM(Cone, radius, \"a\",/",
       "error|_Generic|CHOICE_PARAM"},
      {"s/{PARAM(Cone, radius, \"0.3\", \"\",/{RECORDS_PARAM(Cone, radius, NULL, \"{}\",/",
       "error|_Generic|RECORDS_PARAM"},
      {"s/{PARAM(Cone, radius,/{KEYED_PARAM(Cone, \"layers\", radius,/", "error|KEYED_PARAM"},
      {"s/tracks->zip\\[other/tracks->tip[other/", "error|no member named 'tip'"},
      {"s/args->out.isolation\\[/args->tracks.pt[/", "error|read-only"},
      {"s/COLUMN(const float, zip)/& &/", "error|duplicate member 'zip'"},
      {"s/AS(ConeTracks, &args.tracks)/AS(ConeTracks, \\&args.out)/", "error|_Generic"}};
  for (int i = 0; i < COUNT_OF(mistakes); i++)
    assert_failed(compile_edited("wrong.so", mistakes[i].edit), 1, mistakes[i].message);
}

#define NODE "isolation (module isolation)"
#define IN_CONFIGURE(code) "s/rf_setup_name_cuts/" code "; &/"
#define IN_RUN(code) "s/int64_t n_pairs;/& " code ";/"

TEST_CASE(a_wrong_call_names_the_node_the_module_and_the_port) {
  const Mistake mistakes[] = {
      {"s/rf_work_input(work, TRACKS/rf_work_input(work, 2/", NODE ": there is no input port 2"},
      {"s/rf_work_annotate(work, TRACKS/rf_work_annotate(work, -1/",
       NODE ": there is no output port -1"},
      {"s/AS(ConeTracks, &args.tracks)/AS(Isolation, \\&args.out)/",
       NODE ", port tracks: its view is ConeTracks, not Isolation"},
      {"s/rf_work_annotate(work, TRACKS/&+1/", NODE ", port track_hits: its view is not declared"},
      {"s/rf_work_annotate/rf_work_output/",
       NODE ", port tracks: publish it with rf_work_annotate()"},
      {"/rf_work_annotate/d; /sum_cones(work/d", NODE ", port tracks: run() did not publish it"},
      {IN_RUN("rf_work_column(work, TRACKS, \"tip\")"), NODE ", port tracks|'tip'|did not ask"},
      {"s/COLUMN(const float, pt)/COLUMN(const double, pt)/",
       NODE ", port tracks: tracks.pt is float, but the view has it as double"},
      {"s/COLUMN(float, isolation, .*/COLUMN(float, isolation)/",
       NODE "|a new one needs a unit and a meaning"},
      {IN_CONFIGURE("rf_setup_constant(setup, params, 1)"),
       NODE ": rf_setup_constant() belongs in prepare()"},
      {IN_CONFIGURE("rf_setup_need(setup, TRACKS, \"tip\")"),
       NODE ", port tracks|'tip' is not in its view"},
      {IN_CONFIGURE("rf_setup_has(setup, 7, NULL)"), NODE ": there is no input port 7"},
      {IN_CONFIGURE("rf_setup_omit(setup, TRACKS, \"isolatoin\")"),
       NODE ", port tracks|'isolatoin'"},
      {"s/[.]configure =/.prepare =/;" IN_CONFIGURE("rf_setup_add_column(setup, 0, (RfColumn){0})"),
       NODE "|belongs in configure()"},
      {"s/[.]configure =/.prepare =/;" IN_CONFIGURE(
           "static const RfTableType type = {\"t\"}; Isolation view;"
           " rf_setup_table(setup, \\&(RfFileTable){\"map\", FILE_GEOMETRY, \\&type}, "
           "AS(Isolation, \\&view))"),
       NODE ": the view Isolation does not fit the table map"}};
  assert_each_fails(mistakes, COUNT_OF(mistakes), RF_FAILED);
}

#define RENAME_COLUMN(name) "s/float, isolation,/float, " name ",/; s/out.isolation/out." name "/"

TEST_CASE(columns_and_constants_are_checked_against_the_pipeline) {
  const Mistake mistakes[] = {
      {"s/\\bzip\\b/z0/g", "isolation: vertices.tracks has no column z0"},
      {RENAME_COLUMN("Event"), NODE ": cannot add the column 'Event' to tracks|for its own use"},
      {RENAME_COLUMN("PT"), NODE ": cannot add the column 'PT' to tracks|already"},
      {IN_CONFIGURE("NEED_CONSTANT(setup, Cone)"), NODE ": it needs the constant Cone"}};
  assert_each_fails(mistakes, COUNT_OF(mistakes), RF_USAGE);
  build_edited("right.so", "");
  assert_failed(
      shell(
          RUN
          "--plugin right.so --set 'nodes.twice={module: isolation, inputs: {tracks: isolation}}'"),
      RF_USAGE, "twice (module isolation): cannot add the column 'isolation'|already");
}

#define NEW_TABLE(fields) \
  "s/{TABLE_NAMED(\"tracks\"), VIEW_OF(Isolation).*/{\\&(const RfTableType){" fields \
  ", .meaning = \"\", COLUMNS(ISOLATION_COLUMNS)}, VIEW_OF(Isolation)},/"

TEST_CASE(a_bad_descriptor_is_refused_when_it_is_loaded) {
  const Mistake mistakes[] = {
      {"/[.]run = /d", "wrong.so: module isolation: it has no `run`"},
      {"/[.]params_size = /d", "parameter min_pt: params_size is missing"},
      {"s/[.]max = 10}/.choices = \"a b\"}/", "parameter radius: a CHOICE_PARAM"},
      {"s/[.]max = 10}/.min = 1}/", "parameter radius: `min` is above `max`"},
      {"s/PARAM(Cone, radius/PARAM(Cone, min_pt/", "parameter min_pt: the name is repeated"},
      {"s/VIEW_OF(ConeTracks)/&, .if_present = \"tip\"/",
       "input tracks, column tip|its view lacks it"},
      {"s/VIEW_OF(Isolation), .annotates = true/VIEW_OF(Isolation)/",
       "output tracks: a new table needs"},
      {"/\"track_hits\", TABLE_NAMED/d",
       "output track_hits: it annotates a table that no input takes"},
      {"s/VIEW_OF(Isolation)/&, .decision = \"isolation\"/",
       "output tracks: a decision is a uint8_t column"},
      {"s/[.]counters = \"isolated/& rows/", "counter rows: the name is repeated"},
      {NEW_TABLE("\"cones\", .key = \"cone\""), "output cones, column cone|lacks it"},
      {NEW_TABLE("\"cones\", .row_name = \"isolation\""), "column isolation|for its own use"}};
  assert_each_fails(mistakes, COUNT_OF(mistakes), RF_USAGE);
}

TEST_CASE(a_name_that_is_taken_or_another_abi_is_refused) {
  const Mistake mistakes[] = {
      {"s/[.]name = \"isolation\"/.name = \"fit\"/",
       "module fit: recoflow has a module of that name"},
      {NEW_TABLE("\"vertices\""), "table 'vertices' differs from that of the module vertices"},
      {NEW_TABLE("\"Cuts\""), "table 'Cuts' is reserved"},
      {"s/^RF_PLUGIN(.*//", "wrong.so: this library is no plug-in"},
      {"s/^RF_PLUGIN(.*/const RfPlugin *recoflow_plugin(void) { static const int abi = 999; return "
       "(const void *)\\&abi; }/",
       "wrong.so: the plug-in is for ABI 999|rebuild it"},
      {IN_RUN("void rf_work_of_tomorrow(void); rf_work_of_tomorrow()"),
       "another ABI|rf_work_of_tomorrow|rebuild it"}};
  assert_each_fails(mistakes, COUNT_OF(mistakes), RF_USAGE);
  build_edited("right.so", "");
  assert_refused("right.so: a plug-in named 'isolation' is loaded already",
                 "modules --plugin right.so --plugin right.so");
  assert_refused("libm.so.6: cannot load the plug-in: No such file", "modules --plugin libm.so.6");
  write_file("text.so", "no library");
  assert_refused("text.so: cannot load the plug-in", "modules --plugin text.so");
}

TEST_CASE(a_refused_plugin_leaves_the_context_as_it_was) {
  build_edited("half.so", "s/&isolation_module)/\\&isolation_module, \\&isolation_module)/");
  build_edited("right.so", "");
  RfContext *context;
  assert_int_equal(rf_context_new(&context), RF_OK);
  assert_int_equal(rf_context_load(context, "half.so"), RF_USAGE);
  assert_contains(rf_error(), "isolation has a module of that name");
  assert_int_equal(rf_context_load(context, "right.so"), RF_OK);
  assert_int_equal(rf_context_load(context, "right.so"), RF_USAGE);
  rf_context_free(context);
}

TEST_CASE(a_plugin_without_cuda_keeps_the_run_on_the_cpu) {
  build_edited("right.so", "");
  const char *cause =
      "the node isolation is of the plug-in isolation, which was built without CUDA";
  assert_failed(shell(RUN "--plugin right.so --backend cuda"), RF_FAILED, cause);
  const Outcome automatic = shell(RUN "--plugin right.so --backend auto --device 0");
  assert_int_equal(automatic.status, RF_OK);
  assert_contains(automatic.err, cause);
  assert_string_equal(sql_text("out.db", "SELECT backend FROM runs ORDER BY run DESC"), "cpu");
  assert_null(strstr(shell(RUN "--plugin right.so --backend cpu").err, "CUDA"));
}

TEST_CASE(a_launch_that_fails_ends_the_run) {
  build_edited("wrong.so", IN_RUN("*work->on->error = \"too many threads\""));
  assert_failed(shell(RUN "--plugin wrong.so"), RF_FAILED,
                "failed during isolation: too many threads");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(these_do_not_compile),
      cmocka_unit_test(a_wrong_call_names_the_node_the_module_and_the_port),
      cmocka_unit_test(columns_and_constants_are_checked_against_the_pipeline),
      cmocka_unit_test(a_bad_descriptor_is_refused_when_it_is_loaded),
      cmocka_unit_test(a_name_that_is_taken_or_another_abi_is_refused),
      cmocka_unit_test(a_refused_plugin_leaves_the_context_as_it_was),
      cmocka_unit_test(a_plugin_without_cuda_keeps_the_run_on_the_cpu),
      cmocka_unit_test(a_launch_that_fails_ends_the_run)};
  return cmocka_run_group_tests(tests, enter_installed, leave_scratch);
}
