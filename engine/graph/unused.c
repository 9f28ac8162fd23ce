// Entries of a map that nothing uses, such as a constant whose name is misspelt in a --set.
#include "engine/graph/building.h"

void rf_setup_use(RfSetup *setup, const char *param, const char *name) {
  const BoundParams *params = &setting_up(setup, __func__)->params;
  for (Setting *setting = params->settings; setting < params->settings + params->n_settings;
       setting++)
    setting->used |= rf_same_text(setting->cut.name, param) && rf_same_text(setting->cut.key, name);
}

static const char *path_of(RfPool *pool, const Setting *setting) {
  return rf_text(pool, "%s.%s", setting->cut.name, setting->cut.key);
}

static const Value *value_of(const Node *node, const Setting *setting) {
  return member(member(node->params.in_force, setting->cut.name), setting->cut.key);
}

static const char *path_and_value(const Node *node, const Setting *setting) {
  RfPool *pool = node->graph->pool;
  return rf_text(pool, "%s=%s", path_of(pool, setting), value_of(node, setting)->text);
}

static bool is_own(const Node *node, const Setting *setting) {
  return member(member(member(node->yaml, "params"), setting->cut.name), setting->cut.key) != NULL;
}

const Node *keeper_of_entry(const Graph *graph, const ChainCopy *copy, const char *param,
                            const char *key) {
  const Node *keeper = NULL;
  for (int n = 0; n < graph->n_nodes; n++) {
    const Node *node = graph->nodes[n];
    if (copy && !in_copy(copy, node->name)) continue;
    if (node->blind) return NULL;
    for (int i = 0; i < node->params.n_settings; i++) {
      const Setting *setting = &node->params.settings[i];
      if (!setting->used || !rf_same_text(setting->cut.name, param) ||
          !rf_same_text(setting->cut.key, key))
        continue;
      if (!is_own(node, setting)) return NULL;
      keeper = node;
    }
  }
  return keeper;
}

// Any node may use a shared entry. Resolved YAML has those of a copy in each of its nodes.
static void warn_of_unused_in(const Node *node, RfNames used_anywhere) {
  RfPool *pool = node->graph->pool;
  for (int i = 0; i < node->params.n_settings && !node->skipped; i++) {
    const Setting *setting = &node->params.settings[i];
    if (setting->used || !find_param(node->module->params, setting->cut.name)->warns_unused)
      continue;
    const bool own = is_own(node, setting);
    if (rf_find_name(used_anywhere, own ? path_and_value(node, setting) : path_of(pool, setting)) >=
        0)
      continue;
    const char *message = rf_text(pool, "%s: nothing uses %s; is it misspelt?",
                                  value_of(node, setting)->place, path_of(pool, setting));
    add_warning(node->graph->warnings, (Warning){NULL, message, message, false});
  }
}

void warn_of_unused_values(const Graph *graph) {
  RfNames used = {0};
  for (int n = 0; n < graph->n_nodes; n++) {
    const BoundParams *params = &graph->nodes[n]->params;
    if (graph->nodes[n]->blind) return;
    for (int i = 0; i < params->n_settings; i++) {
      if (!params->settings[i].used) continue;
      rf_add_name(graph->pool, &used, path_of(graph->pool, &params->settings[i]));
      rf_add_name(graph->pool, &used, path_and_value(graph->nodes[n], &params->settings[i]));
    }
  }
  for (int n = 0; n < graph->n_nodes; n++) warn_of_unused_in(graph->nodes[n], used);
}
