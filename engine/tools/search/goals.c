#include "engine/tools/search/goals.h"

static void add_axis(Evolution *search, const char *name, const Setting *setting, RfNames range,
                     const char *place) {
  RfPool *pool = search->pool;
  const RfParam *param = setting->param;
  if (setting->cut.text || param->type == PARAM_BOOL || param->list)
    rf_fail(RF_USAGE, "%s: %s is not a number; try its values with `recoflow scan`", place, name);
  Axis axis = {name, param->min, param->max, setting->cut.number, param->type == PARAM_INT};
  if (range.count == 2) {
    axis.low = expect_number(new_scalar(pool, range.items[0], place), "LOW");
    axis.high = expect_number(new_scalar(pool, range.items[1], place), "HIGH");
  }
  if (range.count == 1 || range.count > 2 || !(axis.low < axis.high) ||
      !isfinite(axis.high - axis.low))
    rf_fail(RF_USAGE, "%s: give a finite range, as in %s=LOW:HIGH", place, name);
  if (has_range(param) && (axis.low < param->min || axis.high > param->max))
    rf_fail(RF_USAGE, "%s: %s must be from %.10g to %.10g", place, name, param->min, param->max);
  if (axis.whole && (axis.low != floor(axis.low) || axis.high != floor(axis.high)))
    rf_fail(RF_USAGE, "%s: %s takes whole numbers", place, name);
  for (int a = 0; a < search->n_axes; a++)
    if (rf_same_text(search->axes[a].name, name))
      rf_fail(RF_USAGE, "%s: %s is varied twice", place, name);
  *APPEND(pool, search->axes, search->n_axes) = axis;
}

void add_axes(Evolution *search, const Graph *graph, const char *option) {
  RfPool *pool = search->pool;
  const char *place = rf_text(pool, "--vary %s", option);
  const int length = (int)strcspn(option, "=");
  const char *name = rf_text(pool, "%.*s", length, option);
  const RfNames range = rf_split_text(pool, option + length, "=:");
  const bool each_key = rf_ends_with(name, ".*");
  if (each_key) name = rf_text(pool, "%.*s", length - 2, name);
  const Settings settings = find_settings(pool, graph, name, place);
  if (!each_key) add_axis(search, name, settings.items[0], range, place);
  for (int i = 0; each_key && i < settings.count; i++) {
    const CutRecord *cut = &settings.items[i]->cut;
    if (!settings.items[i]->param->keyed_by)
      rf_fail(RF_USAGE, "%s: %s has one value, and no keys", place, name);
    if (rf_same_text(cut->node, settings.items[0]->cut.node))
      add_axis(search, rf_text(pool, "%s.%s", name, cut->key), settings.items[i], range, place);
  }
}

Objective find_metric(RfPool *pool, const Graph *graph, const char *given, const char *option) {
  Objective found = {0};
  RfNames known = {0};
  for (int n = 0; n < graph->n_nodes; n++) {
    const Node *node = graph->nodes[n];
    for (int m = 0; m < node->n_metrics && !node->skipped; m++) {
      const char *name = node->metrics[m].name;
      if (node->metrics[m].axis) continue;
      // It is spelt as the user did, with its node or without.
      const char *spelt = strchr(given, '.') ? rf_text(pool, "%s.%s", node->name, name) : name;
      if (rf_find_name(known, spelt) < 0) rf_add_name(pool, &known, spelt);
      if (!rf_same_text(given, spelt) && !rf_same_text(given, name)) continue;
      if (found.node)
        rf_fail(RF_USAGE, "%s %s: say %s.%s or %s.%s", option, given, found.node, name, node->name,
                name);
      found = (Objective){node->name, name, 0};
    }
  }
  if (known.count == 0)
    rf_fail(RF_USAGE,
            "%s %s: this run has no metrics; they need events with truth, or a node of the module "
            "observables",
            option, given);
  if (!found.node)
    rf_fail(RF_USAGE, "%s %s: no such metric; %s", option, given, rf_suggest(pool, given, known));
  return found;
}

static int add_objective(RfPool *pool, const Graph *graph, Goals *goals, const char *given,
                         double sign, const char *option) {
  Objective objective = find_metric(pool, graph, given, option);
  objective.sign = sign;
  for (int i = 0; i < goals->n_objectives; i++) {
    const Objective *earlier = &goals->objectives[i];
    if (earlier->node != objective.node || earlier->name != objective.name) continue;
    if (earlier->sign != sign)
      rf_fail(RF_USAGE, "%s: %s cannot be wanted both high and low", option, given);
    return i;
  }
  *APPEND(pool, goals->objectives, goals->n_objectives) = objective;
  return goals->n_objectives - 1;
}

Goals read_goals(RfPool *pool, const Graph *graph, RfNames maximized, RfNames minimized,
                 RfNames required) {
  Goals goals = {0};
  for (int i = 0; i < maximized.count; i++)
    add_objective(pool, graph, &goals, maximized.items[i], -1, "--maximize");
  for (int i = 0; i < minimized.count; i++)
    add_objective(pool, graph, &goals, minimized.items[i], 1, "--minimize");
  if (goals.n_objectives == 0)
    rf_fail(RF_USAGE, "tune needs --maximize METRIC or --minimize METRIC, or both");
  for (int i = 0; i < required.count; i++) {
    const RfNames sides = rf_split_text(pool, required.items[i], "<>= ");
    const char *relation = strpbrk(required.items[i], "<>");
    if (sides.count != 2 || !relation)
      rf_fail(RF_USAGE, "--require %s: expected 'METRIC>=VALUE' or 'METRIC<=VALUE', in quotes",
              required.items[i]);
    const double sign = *relation == '>' ? -1 : 1;
    const Requirement requirement = {
        add_objective(pool, graph, &goals, sides.items[0], sign, "--require"),
        sign * expect_number(new_scalar(pool, sides.items[1], "--require"), sides.items[0])};
    *APPEND(pool, goals.requirements, goals.n_requirements) = requirement;
  }
  return goals;
}

int deciding_objective(const Goals *goals) {
  for (int o = 0; o < goals->n_objectives && goals->n_requirements; o++) {
    bool required = false;
    for (int r = 0; r < goals->n_requirements; r++)
      required |= goals->requirements[r].objective == o;
    if (!required) return o;
  }
  return -1;
}
