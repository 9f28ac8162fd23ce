// `recoflow scan`: one run for each point of a grid or a list.

#include "engine/base/system.h"
#include "engine/tools/search/points.h"
#include "engine/tools/search/tables.h"
#include "engine/tools/summary.h"
#include "engine/tools/tool.h"

enum { MAX_POINTS = 100000 };

typedef struct {
  int count;
  Point *items;
} Points;

static const char *one_line(RfPool *pool, const Value *value);

// Within brackets, text such as max(a, b) keeps its quotes.
static const char *item_text(RfPool *pool, const Value *item) {
  if (!item->quoted || !strpbrk(item->text, ",:#[]{}")) return one_line(pool, item);
  const char *yaml = yaml_text(pool, item);
  return rf_text(pool, "%.*s", (int)strlen(yaml) - 1, yaml);
}

static const char *one_line(RfPool *pool, const Value *value) {
  if (value->kind == VALUE_NULL) return "null";
  if (value->kind == VALUE_SCALAR) return value->text;
  RfNames parts = {0};
  for (int i = 0; i < value->count; i++) {
    const MapEntry *part = &value->members[i];
    rf_add_name(pool, &parts,
                rf_text(pool, "%s%s%s", part->key ? part->key : "", part->key ? ": " : "",
                        item_text(pool, part->value)));
  }
  return rf_text(pool, value->kind == VALUE_LIST ? "[%s]" : "{%s}",
                 rf_join_names(pool, parts, ", "));
}

static RfNames spaced_values(RfPool *pool, RfNames range, bool whole, const char *place) {
  const double first = expect_number(new_scalar(pool, range.items[0], place), "FIRST");
  const double last = expect_number(new_scalar(pool, range.items[1], place), "LAST");
  const int64_t count = integer_in_range(place, range.items[2], 2, MAX_POINTS);
  RfNames values = {0};
  for (int64_t i = 0; i < count; i++) {
    const double value = first + (last - first) * (double)i / (double)(count - 1);
    const char *digits = rf_text(pool, "%.12g", whole ? round(value) : value);
    if (!values.count || !rf_same_text(values.items[values.count - 1], digits))
      rf_add_name(pool, &values, digits);
  }
  return values;
}

static RfNames varied_values(RfPool *pool, const RfParam *param, const char *given,
                             const char *place) {
  const RfNames range = rf_split_text(pool, given, ":");
  if (range.count > 1 && !strpbrk(given, "{[")) {
    if (range.count != 3) rf_fail(RF_USAGE, "%s: a range is FIRST:LAST:COUNT", place);
    return spaced_values(pool, range, param && param->type == PARAM_INT, place);
  }
  const Value *list = parse_yaml(pool, rf_text(pool, "[%s]", given), place, false);
  RfNames values = {0};
  for (int i = 0; i < list->count; i++)
    rf_add_name(pool, &values, one_line(pool, list->members[i].value));
  if (values.count == 0) rf_fail(RF_USAGE, "%s: no values", place);
  return values;
}

static Point with_value(RfPool *pool, Point point, const char *name, const char *value) {
  if (rf_find_name(point.names, name) >= 0) rf_fail(RF_USAGE, "%s is varied twice", name);
  Point longer = {rf_copy_names(pool, point.names), rf_copy_names(pool, point.values)};
  rf_add_name(pool, &longer.names, name);
  rf_add_name(pool, &longer.values, value);
  return longer;
}

// The parameter that a point's name means; NULL for a node, a copy or a gate, which a point may
// remove.
static const RfParam *varied_param(RfPool *pool, const Graph *graph, const char *name,
                                   const char *place) {
  const Node *node = find_node(graph, name);
  if (node && !node->module->source) return NULL;
  if (member(member(graph->written, "include"), name)) return NULL;
  if (rf_ends_with(name, ".when")) return NULL;
  return find_settings(pool, graph, name, place).items[0]->param;
}

static Points listed_points(RfPool *pool, const Graph *graph, const char *points_file) {
  const Value *list = read_yaml_file(pool, points_file);
  if (list->kind != VALUE_LIST || list->count == 0)
    reject_yaml(list, "points", "expected a list such as `- {NODE.PARAM: 8}`");
  const Points points = {list->count, NEW(pool, Point, list->count)};
  for (int p = 0; p < list->count; p++) {
    const Value *map = expect_map(list->members[p].value, "point");
    for (int i = 0; i < map->count; i++) {
      varied_param(pool, graph, map->members[i].key, map->members[i].place);
      points.items[p] = with_value(pool, points.items[p], map->members[i].key,
                                   one_line(pool, map->members[i].value));
    }
  }
  return points;
}

static Points crossed(RfPool *pool, Points points, const Graph *graph, const char *option) {
  const char *place = rf_text(pool, "--vary %s", option), *equals = strchr(option, '=');
  if (!equals)
    rf_fail(RF_USAGE, "%s: expected NODE.PARAM=A,B,C or NODE.PARAM=FIRST:LAST:COUNT", place);
  const char *name = rf_text(pool, "%.*s", (int)(equals - option), option);
  const RfNames values =
      varied_values(pool, varied_param(pool, graph, name, place), equals + 1, place);
  if ((int64_t)points.count * values.count > MAX_POINTS)
    rf_fail(RF_USAGE, "%s: more than %d points", place, MAX_POINTS);
  Points grid = {0, NEW(pool, Point, points.count * values.count)};
  for (int p = 0; p < points.count; p++)
    for (int v = 0; v < values.count; v++)
      grid.items[grid.count++] = with_value(pool, points.items[p], name, values.items[v]);
  return grid;
}

// A bad value is refused before the first run.
static Points all_points(RfPool *pool, const Graph *graph, const Options *given) {
  const char *points_file = option_text(given, "points", NULL);
  Points points =
      points_file ? listed_points(pool, graph, points_file) : (Points){1, NEW(pool, Point, 1)};
  const RfNames varied = option_list(pool, given, "vary");
  for (int i = 0; i < varied.count; i++) points = crossed(pool, points, graph, varied.items[i]);
  for (int p = 0; p < points.count; p++) {
    const Point point = points.items[p];
    for (int i = 0; i < point.names.count; i++)
      if (!strchr(point.names.items[i], '.') && !rf_has_word("null {}", point.values.items[i]))
        rf_fail(RF_USAGE, "%s is a node: vary NODE.PARAM, or remove and keep it with null,{}",
                point.names.items[i]);
    RfPool *trial = rf_pool_new(pool);
    graph_variant(trial, graph, point_settings(trial, point));
    rf_pool_free(trial);
  }
  return points;
}

static Goals shown_metrics(RfPool *pool, const Graph *graph, RfNames lists) {
  const RfNames names = rf_split_text(pool, rf_join_names(pool, lists, ","), ", ");
  const Goals shown = {.n_objectives = names.count,
                       .objectives = NEW(pool, Objective, names.count)};
  for (int i = 0; i < names.count; i++)
    shown.objectives[i] = find_metric(pool, graph, names.items[i], "--show");
  return shown;
}

static void scan(const Request *request) {
  RfPool *pool = request->pool;
  if (!has_option(request->given, "vary") && !has_option(request->given, "points"))
    rf_fail(RF_USAGE, "scan needs --vary NODE.PARAM=VALUES, or --points FILE");
  const RunOptions chosen =
      read_run_options(pool, request->given, STORAGE_NONE, RF_DEFAULT_DATABASE);
  Session *session = session_open(pool, request->caller, &chosen, NULL);
  const Points points = all_points(pool, session->graph, request->given);
  const Goals shown =
      shown_metrics(pool, session->graph, option_list(pool, request->given, "show"));
  Series series = open_series(pool, session);
  if (chosen.resume) resume_series(pool, &series, points.count, points.items);
  const double start = seconds_now();
  int done = 0;
  report_progress(request->caller, "points", done, points.count);
  while (done < points.count && run_point(&series, done, points.items[done], NULL))
    report_progress(request->caller, "points", ++done, points.count);
  close_series(&series);
  RfResult *result = request->result;
  tabulate_scan(pool, result, &series, &shown);
  describe_machine(result, session->machine);
  ADD_FACTS(result, "scan", {"scan", SQL_INT(series.first_run)},
            {"database", SQL_TEXT(chosen.output)}, {"points", SQL_INT(done)},
            {"events", SQL_INT(session->feeds->events.count)},
            {"wall_s", SQL_REAL(seconds_now() - start)});
  if (done < points.count) rf_fail(RF_FAILED, "interrupted");
  if (series.had_failed_events)
    rf_fail(RF_FAILED_EVENTS, "some points have failed events; see the table `events`");
}

const Tool scan_tool = {"scan", RUN_OPTIONS RESULT_OPTIONS "vary= points= show= resume", 1, INT_MAX,
                        scan};
