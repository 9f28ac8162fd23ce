#include "engine/sink/empty_nodes.h"

void note_rows(const Graph *graph, const BatchRecord *batch, bool *has_rows) {
  for (int n = 0; n < graph->n_nodes; n++)
    for (int e = 0; e < batch->n_events && !has_rows[n] && !graph->nodes[n]->skipped; e++)
      has_rows[n] =
          !batch->events[e].failure && batch->events[e].counts[graph->nodes[n]->first_count] > 0;
}

// Of each chain, only the first such node is to blame. A gated one may have seen no event.
void warn_of_empty_nodes(RfPool *pool, const Graph *graph, const bool *has_rows) {
  bool *starved = NEW(pool, bool, graph->n_nodes);
  for (int n = 0; n < graph->n_nodes; n++) {
    const Node *node = graph->nodes[n];
    for (int before = 0; before < n; before++)
      starved[n] |= starved[before] && graph->nodes[before] == parent_of(node);
    if (starved[n] || node->skipped || node->gates.count || has_rows[n] || !node->module->if_empty)
      continue;
    starved[n] = true;
    const char *message = rf_text(pool, "nothing is left in any event; %s", node->module->if_empty);
    add_warning(graph->warnings, (Warning){node->name, "empty", message, false});
  }
}
