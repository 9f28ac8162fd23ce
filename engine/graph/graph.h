// A pipeline as nodes with checked parameters and ports. graph_build() needs only the YAML;
// graph_prepare() then fits the graph to its inputs and a back end.
#pragma once

#include "engine/backend/backend.h"
#include "engine/base/warnings.h"
#include "engine/config/include.h"
#include "engine/config/params.h"
#include "engine/graph/descriptor.h"
#include "engine/graph/registry.h"
#include "engine/graph/table_request.h"
#include "recoflow/module.h"

typedef struct Node Node;
typedef struct Wire Wire;
typedef struct Graph Graph;

// One output of a node.
typedef struct Product {
  Node *node;
  const RfOutput *port;
  RfTableType *type; // the catalogue's columns, then those that nodes have added
  int n_catalogued;
  // Once prepared: the type as it comes to the host. It differs if there are identifiers, which
  // then take the place of the numbers in its `identified` columns.
  const RfTableType *host_type;
  const RfIdentifiers *identifiers;
  const int64_t *placed_identifiers; // their values for kernels
  const Wire *input;                 // the one that it annotates, or NULL
  Wire *selected;                    // the one of which it has some rows, or NULL
  int *bound;                        // for each column of the port's view: the table's, or -1
  RfColumnSet decision;              // the column that accepts events, if it has one
  RfColumnSet added;                 // by rf_setup_add_column()
  RfColumnSet on_demand, passed;     // the latter are in the view, but not written
  int number;                        // among all the graph's products
  struct Product *annotated;         // the table whose rows and columns it keeps, or NULL
  bool omitted;
  RfColumnSet own;     // columns that this node writes, some only if wanted
  RfColumnSet present; // with those of the annotated table
  RfColumnSet wanted;  // by a later node or the database
  bool read;           // whether anything asks for it, if only for its rows
} Product;

// Those that a node's hash covers, and that `verify` compares.
static inline RfColumnSet own_public_columns(const Product *product) {
  return product->own & rf_public_columns(product->type);
}

// One input of a node.
struct Wire {
  const RfInput *port;
  Product *from; // NULL if an optional input is absent
  int *bound;    // for each column of the port's view: the table's, or -1
  RfColumnSet needs, if_present;
  RfNames unknown;        // columns that it needs and that the table's type does not have
  const Value *reference; // as wired in YAML; NULL if carried
};

typedef struct {
  Node *node;
  const char *type;
  size_t size;
  void *value;
  RfMakeConstant *make; // NULL once the value is there
} Constant;

typedef enum { CONFIGURING, PREPARING, RUNNING } Phase;

// What YAML says only of a source node.
typedef struct {
  BoundParams simulation;          // without values if the YAML describes no detector to simulate
  const struct Node *described_at; // the last node with a key `simulation`, or else the source
  bool optional;
  int n_tables;
  TableRequest *tables;
  const struct Provider *provider; // once it has its inputs (engine/source)
  bool simulated;
} SourceKeys;

typedef struct {
  int count;
  const Node **items;
} NodeList;

// A filter, under the name by which a node that combines filters knows it.
typedef struct {
  const char *name;
  Node *filter;
} Operand;

struct Node {
  RfSetup setup; // first, so that a module's Setup leads back to its node
  Graph *graph;
  const char *name, *place;
  const RfModule *module;
  const Value *yaml;
  const Value *of_copy; // what the copies that it belongs to share with it
  int number;           // upstream nodes have lower ones
  int branch;           // nodes that no wire or filter connects are in different branches
  bool skipped;
  bool blind; // the columns of a source above it are not known yet, so it is not configured
  int n_wires, n_products;
  Wire *wires;
  Product *products;
  BoundParams params;
  int n_constants;
  Constant **constants;

  Node *when;     // NULL unless YAML gives it a filter
  NodeList gates; // it runs on the events that all these accept: its `when`, and those upstream
  int n_nameable, n_operands;
  Operand *nameable, *operands; // the filters that it may combine, and those that it does
  int round;                    // above that of any filter that it waits for
  int stage;                    // the one in which it counts, once prepared; -1 if it is skipped

  Product *decision; // NULL unless it is a filter
  RfNames counters;  // a filter's decision is the last
  int first_count;   // of its `rows` and then its counters, among an event's counts
  CutflowRecord cutflow;
  int first_metric, n_metrics;
  RfMetric *metrics;
  int n_labels;
  LabelRecord *labels;
  SourceKeys *source; // NULL unless it is one
};

// What one entry of the `store` list asks of a table.
typedef struct {
  const Value *yaml;
  const Node *when; // if not NULL, only for the events that this node accepts
} StoreEntry;

// A table that comes back to the host, with the columns and the events that any entry asks for.
typedef struct {
  Product *product;
  RfColumnSet columns;
  int n_entries; // 0 if it is stored unasked
  StoreEntry *entries;
} KeptTable;

// Nodes of a branch that run together on the same events. Without `when` and decisions a branch is
// one stage. Row numbers count through a batch, so a table cannot be cut down to accepted events:
// a stage makes the tables that it reads once more, and what it repeats is not counted again.
typedef struct {
  int number, branch;
  NodeList gates;
  NodeList nodes; // its own and those that it repeats, upstream first
} Stage;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_NODES(node, of) \
  for (const Node **node##_at = (of)->nodes.items, *node; \
       node##_at < (of)->nodes.items + (of)->nodes.count && (node = *node##_at); node##_at++)
// NOLINTEND(bugprone-macro-parentheses)
#define FOR_OWN_NODES(node, of) \
  FOR_NODES (node, of) \
    if ((node)->stage == (of)->number)

struct Graph {
  RfPool *pool;
  const Registry *registry;
  const Value *written;  // with its `include`
  RfNames settings;      // the --set options that went into it
  const Value *pipeline; // with the copies' nodes among its own
  int n_copies;
  const ChainCopy *copies;
  const Survey *surveys;
  int64_t work_limit, simulate;
  int n_nodes, n_products, n_branches;
  Node **nodes;
  RfNames removed;
  int n_stored;
  KeptTable *stored;
  Phase phase;
  Warnings *warnings; // only the thread that drives the run adds to them

  // Once prepared:
  const Backend *backend;
  int n_counts, cutflow_size, n_metrics;
  bool every_product;
  int n_stages;
  Stage *stages; // in the order in which they run
};

// `settings` are changes to the pipeline, as --set takes them.
Graph *graph_build(RfPool *pool, const Registry *registry, const Value *pipeline, RfNames settings);
// The same graph again, once the columns of its sources of any table are known.
Graph *graph_surveyed(const Graph *graph, const Survey *surveys);
// Another graph with further settings. It keeps its warnings without logging them.
Graph *graph_variant(RfPool *pool, const Graph *graph, RfNames settings);

typedef struct {
  const Backend *backend;
  bool diagnostics;   // whether diagnostic nodes run
  bool every_product; // whether all public columns are made and come back, stored or not
} Preparation;

// The sources must have their providers.
void graph_prepare(Graph *graph, Preparation preparation);

// YAML that runs as it is and needs no other file.
const Value *resolved_pipeline(RfPool *pool, const Graph *graph);

// The node whose `rows` count is this table's number of rows, or NULL.
const Node *counting_node(const Product *product);
static inline bool is_filter(const Node *node) { return node->decision != NULL; }
// Where an event's counts have a filter's decision.
static inline int decision_count(const Node *node) {
  return node->first_count + node->counters.count;
}
static inline bool is_accepted(const Node *filter, const EventRecord *event) {
  return filter->skipped || event->counts[decision_count(filter)];
}
// Why the graph cannot run on a GPU, or NULL.
const char *node_without_cuda(const Graph *graph);

// For a setting that begins with `shared.` or `COPY.shared.`, the rest of it; else NULL.
const char *shared_setting(const Graph *graph, const char *setting, const ChainCopy **copy);

Node *find_node(const Graph *graph, const char *name);
// The node's first input's node, or NULL for a source.
Node *parent_of(const Node *node);
Node *source_of(Node *node);
