// Entries of a map that nothing uses, such as a constant whose name is misspelt in a --set.
#include "engine/graph/building.h"

void rf_setup_use(RfSetup *setup, const char *param, const char *name) {
  const BoundParams *params = &setting_up(setup, __func__)->params;
  for (Setting *setting = params->settings; setting < params->settings + params->n_settings;
       setting++)
    setting->used |= rf_same_text(setting->cut.name, param) && rf_same_text(setting->cut.key, name);
}

// Any node may use a shared entry.
static bool is_used(const Graph *graph, const Node *owner, const CutRecord *entry) {
  const bool own = member(member(member(owner->yaml, "params"), entry->name), entry->key) != NULL;
  for (int n = 0; n < graph->n_nodes; n++) {
    const Node *node = graph->nodes[n];
    if (own && node != owner) continue;
    if (node->blind) return true;
    for (int i = 0; i < node->params.n_settings; i++) {
      const Setting *setting = &node->params.settings[i];
      if (setting->used && rf_same_text(setting->cut.name, entry->name) &&
          rf_same_text(setting->cut.key, entry->key))
        return true;
    }
  }
  return false;
}

void warn_of_unused_values(const Graph *graph) {
  for (int n = 0; n < graph->n_nodes; n++) {
    const Node *node = graph->nodes[n];
    for (int i = 0; i < node->params.n_settings && !node->skipped; i++) {
      const CutRecord *entry = &node->params.settings[i].cut;
      if (!find_param(node->module->params, entry->name)->warns_unused ||
          is_used(graph, node, entry))
        continue;
      const char *message =
          rf_text(graph->pool, "%s: nothing uses %s.%s; is it misspelt?",
                  member(member(node->params.in_force, entry->name), entry->key)->place,
                  entry->name, entry->key);
      add_warning(graph->warnings, (Warning){NULL, message, message, false});
    }
  }
}
