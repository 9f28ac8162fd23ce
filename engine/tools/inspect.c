// `recoflow list`, `check` and `graph`: looking at pipelines without running them.
#include "engine/config/pipeline.h"
#include "engine/graph/graph.h"
#include "engine/tools/document.h"

static void list(const Request *request) {
  RfPool *pool = request->pool;
  const RfCursor *pipelines = result_table(request->result, "pipelines", "name description");
  const RfNames names = named_pipelines(pool);
  for (int i = 0; i < names.count; i++) {
    const Value *description = member(load_pipeline(pool, names.items[i]), "description");
    ADD_ROW(pipelines, SQL_TEXT(names.items[i]),
            SQL_TEXT(description ? expect_text(description, "description") : ""));
  }
}

static const Graph *named_graph(const Request *request) {
  RfPool *pool = request->pool;
  return graph_build(pool, request->caller->registry,
                     load_pipeline(pool, request->arguments.items[0]),
                     option_list(pool, request->given, "set"));
}

static void check(const Request *request) {
  request->result->text =
      yaml_text(request->result->pool, resolved_pipeline(request->pool, named_graph(request)));
}

static void write_dot_text(FILE *to, const char *string) {
  for (; *string; string++) {
    if (*string == '"' || *string == '\\') putc('\\', to);
    if (*string == '&')
      fputs("&amp;", to);
    else
      putc((unsigned char)*string < ' ' ? ' ' : *string, to);
  }
}

static void write_dot_node(FILE *to, const Node *node) {
  fprintf(to, "  \"%s\" [label=\"%s", node->name, node->name);
  if (!rf_same_text(node->name, node->module->name)) fprintf(to, "\\n(%s)", node->module->name);
  fprintf(to, "\"%s];\n", node->module->diagnostic ? ", style=\"rounded,dashed\"" : "");
  for (int w = 0; w < node->n_wires; w++) {
    const Product *from = node->wires[w].from;
    if (from && node->wires[w].reference)
      fprintf(to, "  \"%s\" -> \"%s\" [label=\" %s\"];\n", from->node->name, node->name,
              from->type->name);
  }
  if (node->when)
    fprintf(to, "  \"%s\" -> \"%s\" [label=\" when\", style=dashed];\n", node->when->name,
            node->name);
  for (int i = 0; i < node->n_operands; i++)
    fprintf(to, "  \"%s\" -> \"%s\" [style=dashed];\n", node->operands[i].filter->name, node->name);
}

static void draw(const Request *request) {
  const Graph *graph = named_graph(request);
  Document *document = document_open(request, NULL);
  FILE *to = document->to;
  const Value *description = member(graph->pipeline, "description");
  fputs("digraph pipeline {\n  label=\"", to);
  write_dot_text(to, description ? description->text : request->arguments.items[0]);
  fputs("\";\n  labelloc=t;\n  node [shape=box, style=rounded];\n", to);
  for (int n = 0; n < graph->n_nodes; n++) write_dot_node(to, graph->nodes[n]);
  for (int s = 0; s < graph->n_stored; s++) {
    const char *node = graph->stored[s].product->node->name;
    const char *table = graph->stored[s].product->type->name;
    fprintf(to, "  \"%s.%s\" [label=\"%s\", shape=cylinder, style=solid];\n", node, table, table);
    fprintf(to, "  \"%s\" -> \"%s.%s\" [style=dotted];\n", node, node, table);
  }
  fputs("}\n", to);
  document_finish(document);
}

const Tool list_tool = {"list", "", 0, 0, list};
const Tool check_tool = {"check", "set=", 1, 1, check};
const Tool graph_tool = {"graph", "set=", 1, 1, draw};
