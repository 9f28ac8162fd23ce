#include "engine/sink/description.h"

static void describe_params(RfPool *pool, RunRecord *run, const BoundParams *params) {
  for (int i = 0; i < params->n_settings; i++)
    *APPEND(pool, run->cuts, run->n_cuts) = params->settings[i].cut;
}

static void describe_node(RfPool *pool, RunRecord *run, const Node *node, bool cutflow) {
  RfNames inputs = {0};
  for (int w = 0; w < node->n_wires; w++)
    if (node->wires[w].reference && node->wires[w].from)
      rf_add_name(pool, &inputs, node->wires[w].from->node->name);
  *APPEND(pool, run->nodes, run->n_nodes) =
      (NodeRecord){node->name, node->module->name, rf_join_names(pool, inputs, " ")};
  if (node->skipped) return;
  describe_params(pool, run, &node->params);
  if (node->source && node->source->simulated)
    describe_params(pool, run, &node->source->simulation);
  *APPEND(pool, run->counts, run->n_counts) = (CountRecord){node->name, "rows"};
  for (int c = 0; c < node->counters.count; c++)
    *APPEND(pool, run->counts, run->n_counts) = (CountRecord){node->name, node->counters.items[c]};
  if (cutflow && node->cutflow.n_cuts)
    *APPEND(pool, run->cutflows, run->n_cutflows) = node->cutflow;
  for (int l = 0; l < node->n_labels; l++)
    *APPEND(pool, run->labels, run->n_labels) = node->labels[l];
  for (int m = 0; m < node->n_metrics; m++)
    *APPEND(pool, run->metrics, run->n_metrics) = (MetricRecord){node->name, node->metrics[m]};
}

OutputRecord describe_output(const KeptTable *kept) {
  const Product *product = kept->product;
  return (OutputRecord){product->node->name, product->host_type, kept->columns,
                        product->port->always_stored};
}

RunRecord *describe_run(RfPool *pool, const Graph *graph, const RunOptions *options) {
  RunRecord *run = NEW(pool, RunRecord, 1);
  *run = (RunRecord){.pipeline = options->pipeline,
                     .label = options->label,
                     .config = yaml_text(pool, resolved_pipeline(pool, graph)),
                     .options = event_options_text(pool, &options->events),
                     .backend = graph->backend->name,
                     .device = graph->backend->device,
                     .storage = options->storage,
                     .shard = options->events.shard,
                     .n_shards = options->events.n_shards,
                     .n_codes = graph->registry->n_codes,
                     .codes = graph->registry->codes,
                     .cutflow_size = graph->cutflow_size,
                     .hash_nodes = graph->every_product};
  for (int n = 0; n < graph->n_nodes; n++)
    describe_node(pool, run, graph->nodes[n], options->cutflow);
  for (int s = 0; s < graph->n_stored; s++)
    *APPEND(pool, run->outputs, run->n_outputs) = describe_output(&graph->stored[s]);
  return run;
}
