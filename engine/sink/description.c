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
  for (int i = 0; i < node->n_operands; i++)
    rf_add_name(pool, &inputs, node->operands[i].filter->name);
  *APPEND(pool, run->nodes, run->n_nodes) =
      (NodeRecord){node->name, node->module->name, rf_join_names(pool, inputs, " ")};
  if (node->skipped) return;
  if (node->when)
    *APPEND(pool, run->cuts, run->n_cuts) =
        (CutRecord){node->name, "when", "", node->when->name, .unit = ""};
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

static void own_texts(RfPool *pool, int count, const char **const *texts) {
  for (int i = 0; i < count; i++) *texts[i] = rf_copy_text(pool, *texts[i]);
}

#define OWN_TEXTS(...) \
  own_texts(pool, COUNT_OF(((const char **[]){__VA_ARGS__})), (const char **[]){__VA_ARGS__})
// Copies an array, and goes through the copy as `it`.
#define FOR_COPIES(Type, array, count) \
  for (Type *it = rf_pool_copy(pool, array, (size_t)(count) * sizeof(Type)), \
            *end = ((array) = it, it + (count)); \
       it < end; it++)

static const RfTableType *copy_type(RfPool *pool, const RfTableType *from) {
  RfTableType *type = rf_pool_copy(pool, from, sizeof *from);
  OWN_TEXTS(&type->name, &type->meaning, &type->key, &type->row_name, &type->nullable);
  FOR_COPIES (RfColumn, type->columns, type->n_columns)
    OWN_TEXTS(&it->name, &it->unit, &it->meaning);
  return type;
}

RunRecord *copy_run_record(RfPool *pool, const RunRecord *from) {
  RunRecord *run = rf_pool_copy(pool, from, sizeof *from);
  OWN_TEXTS(&run->pipeline, &run->label, &run->config, &run->options, &run->backend, &run->device);
  FOR_COPIES (ListedFile, run->listing.files, run->listing.count) OWN_TEXTS(&it->path, &it->hash);
  FOR_COPIES (Code, run->codes, run->n_codes) OWN_TEXTS(&it->name, &it->version, &it->hash);
  FOR_COPIES (CutRecord, run->cuts, run->n_cuts)
    OWN_TEXTS(&it->node, &it->name, &it->key, &it->text, &it->unit);
  FOR_COPIES (NodeRecord, run->nodes, run->n_nodes) OWN_TEXTS(&it->node, &it->module, &it->inputs);
  FOR_COPIES (CountRecord, run->counts, run->n_counts) OWN_TEXTS(&it->node, &it->name);
  FOR_COPIES (MetricRecord, run->metrics, run->n_metrics)
    OWN_TEXTS(&it->node, &it->metric.name, &it->metric.unit, &it->metric.axis);
  FOR_COPIES (OutputRecord, run->outputs, run->n_outputs) {
    OWN_TEXTS(&it->node);
    it->type = copy_type(pool, it->type);
  }
  FOR_COPIES (CutflowRecord, run->cutflows, run->n_cutflows) {
    OWN_TEXTS(&it->node);
    it->cuts = rf_copy_names(pool, (RfNames){it->n_cuts, (const char **)it->cuts}).items;
    if (it->keys)
      it->keys = rf_copy_names(pool, (RfNames){it->n_keys, (const char **)it->keys}).items;
  }
  FOR_COPIES (LabelRecord, run->labels, run->n_labels) {
    OWN_TEXTS(&it->node, &it->table, &it->column);
    it->labels = rf_copy_names(pool, it->labels);
  }
  return run;
}
