// `recoflow list`, `check` and `graph`: looking at pipelines without running them.
#include "engine/cli/run_options.h"
#include "engine/config/pipeline.h"
#include "engine/graph/graph.h"
#include "engine/run/caller.h"

static const struct poptOption options[] = {OPTION_GROUP(setting_options, NULL), POPT_TABLEEND};

static RfStatus list(RfPool *pool, RfNames arguments) {
  (void)arguments;
  const RfNames names = named_pipelines(pool);
  for (int i = 0; i < names.count; i++) {
    const Value *description = member(load_pipeline(pool, names.items[i]), "description");
    printf("%-20s  %s\n", names.items[i],
           description ? expect_text(description, "description") : "");
  }
  return RF_OK;
}

static const Graph *named_graph(RfPool *pool, RfNames arguments) {
  const RunOptions chosen =
      read_run_options(pool, given_options(pool, arguments), STORAGE_NONE, DEFAULT_DATABASE);
  return graph_build(pool, default_caller(pool)->registry, load_pipeline(pool, chosen.pipeline),
                     chosen.settings);
}

static RfStatus check(RfPool *pool, RfNames arguments) {
  fputs(yaml_text(pool, resolved_pipeline(pool, named_graph(pool, arguments))), stdout);
  return RF_OK;
}

static void print_dot_text(const char *string) {
  for (; *string; string++) {
    if (*string == '"' || *string == '\\') putchar('\\');
    if (*string == '&')
      fputs("&amp;", stdout);
    else
      putchar((unsigned char)*string < ' ' ? ' ' : *string);
  }
}

static void print_dot_node(const Node *node) {
  printf("  \"%s\" [label=\"%s", node->name, node->name);
  if (!rf_same_text(node->name, node->module->name)) printf("\\n(%s)", node->module->name);
  printf("\"%s];\n", node->module->diagnostic ? ", style=\"rounded,dashed\"" : "");
  for (int w = 0; w < node->n_wires; w++) {
    const Product *from = node->wires[w].from;
    if (from && node->wires[w].reference)
      printf("  \"%s\" -> \"%s\" [label=\" %s\"];\n", from->node->name, node->name,
             from->type->name);
  }
}

static RfStatus draw(RfPool *pool, RfNames arguments) {
  const Graph *graph = named_graph(pool, arguments);
  const Value *description = member(graph->pipeline, "description");
  fputs("digraph pipeline {\n  label=\"", stdout);
  print_dot_text(description ? description->text : arguments.items[0]);
  puts("\";\n  labelloc=t;\n  node [shape=box, style=rounded];");
  for (int n = 0; n < graph->n_nodes; n++) print_dot_node(graph->nodes[n]);
  for (int s = 0; s < graph->n_stored; s++) {
    const char *node = graph->stored[s].product->node->name;
    const char *table = graph->stored[s].product->type->name;
    printf("  \"%s.%s\" [label=\"%s\", shape=cylinder, style=solid];\n", node, table, table);
    printf("  \"%s\" -> \"%s.%s\" [style=dotted];\n", node, node, table);
  }
  puts("}");
  return RF_OK;
}

const Command list_command = {
    .name = "list", .arguments = "", .summary = "List the named pipelines", .main = list};

const Command check_command = {.name = "check",
                               .arguments = "PIPELINE",
                               .summary =
                                   "Check a pipeline and print it as YAML that runs as it is",
                               .examples = "  recoflow check demo > mine.yaml\n",
                               .min_arguments = 1,
                               .max_arguments = 1,
                               .options = options,
                               .main = check};

const Command graph_command = {.name = "graph",
                               .arguments = "PIPELINE",
                               .summary = "Print a pipeline's graph as Graphviz text",
                               .examples = "  recoflow graph demo | dot -Tsvg > demo.svg\n",
                               .min_arguments = 1,
                               .max_arguments = 1,
                               .options = options,
                               .main = draw};
