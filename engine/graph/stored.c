// The `store` list: which tables and columns come back to the host.
#include <stdlib.h>

#include "engine/graph/building.h"

static bool descends_from(const Node *node, const Node *ancestor) {
  while (node && node != ancestor) node = parent_of(node);
  return node != NULL;
}

// Some rows of a table are no later state of it, and are stored only under their node's name.
// That includes the columns that a node for any table adds to only some of the events.
static bool is_selection(const Product *product) {
  bool for_any_table = true;
  for (; product->input && product->input->from; product = product->input->from) {
    for_any_table &= rf_same_text(product->port->type->name, ANY_TABLE->name);
    if (for_any_table && product->node->gates.count > product->input->from->node->gates.count)
      return true;
  }
  return product->selected != NULL;
}

// Whether no later node of its chain writes a table of the same type, within `copy` if there is
// one.
static bool is_final(const Graph *graph, const Product *product, const ChainCopy *copy) {
  for (int i = 0; i < graph->n_nodes; i++) {
    Node *later = graph->nodes[i];
    if (copy && !in_copy(copy, later->name)) continue;
    if (!later->module->diagnostic && descends_from(later, product->node) &&
        visible_product(later, product->type->name) != product &&
        !is_selection(visible_product(later, product->type->name)))
      return false;
  }
  return !is_selection(product);
}

// A table that only a removed node made is no longer stored, and that is no error.
static bool was_removed(const Graph *graph, const char *name) {
  for (int i = 0; i < graph->removed.count; i++) {
    const char *node = graph->removed.items[i];
    const Value *definition = removed_definition(graph, node);
    const RfModule *module = module_of(graph, node, definition);
    if (rf_same_text(node, name)) return true;
    for (const RfOutput *port = module ? module->outputs : NULL; port && port->type; port++)
      if (rf_same_text(port->type->name, name)) return true;
  }
  return false;
}

static RfNames storable_names(const Graph *graph) {
  RfNames names = {0};
  for (int i = 0; i < graph->n_nodes; i++) {
    const Node *node = graph->nodes[i];
    rf_add_name(graph->pool, &names, node->name);
    for (int p = 0; p < node->n_products; p++)
      if (rf_public_columns(node->products[p].type))
        rf_add_name(graph->pool, &names, node->products[p].type->name);
  }
  return names;
}

// Those that the entry lists, with the key; all if it lists none.
static RfColumnSet chosen_columns(RfPool *pool, const Product *product, const Value *entry) {
  const RfTableType *type = product->type;
  const RfColumnSet available = product->present & rf_public_columns(type);
  const Value *chosen = as_list(pool, member(entry, "columns"));
  if (!chosen || product->node->blind) return available;
  const RfNames names = rf_column_names(pool, type, available);
  const char *what = rf_text(pool, "store: columns of %s.%s", product->node->name, type->name);
  RfColumnSet columns = rf_column_set(type, type->key);
  for (int i = 0; i < chosen->count; i++) {
    const Value *name = chosen->members[i].value;
    if (!rf_same_text(expect_text(name, what), "event") &&
        !rf_same_text(name->text, type->row_name))
      columns |= rf_column_set(type, names.items[expect_choice(pool, name, what, names)]);
  }
  return columns;
}

static RfColumnSet kept_columns(RfPool *pool, const KeptTable *kept) {
  RfColumnSet columns = kept->n_entries ? 0 : chosen_columns(pool, kept->product, NULL);
  for (int e = 0; e < kept->n_entries; e++)
    columns |= chosen_columns(pool, kept->product, kept->entries[e].yaml);
  return columns;
}

static void add_stored(Graph *graph, Product *product, const Value *entry) {
  if (entry && !rf_public_columns(product->type))
    reject_yaml(entry, "store", "%s.%s is a search aid with nothing to store", product->node->name,
                product->type->name);
  int at = 0;
  while (at < graph->n_stored && graph->stored[at].product != product) at++;
  if (at == graph->n_stored) (void)APPEND(graph->pool, graph->stored, graph->n_stored);
  KeptTable *kept = &graph->stored[at];
  kept->product = product;
  // A bare name may reach one table twice.
  if (entry && !(kept->n_entries && kept->entries[kept->n_entries - 1].yaml == entry))
    *APPEND(graph->pool, kept->entries, kept->n_entries) =
        (StoreEntry){entry, deciding_node(graph, member(entry, "when"), "store: when")};
  kept->columns = kept_columns(graph->pool, kept);
}

static void resolve_port(Graph *graph, const Value *name, const Value *entry) {
  const char *table;
  Node *node = referenced_node(graph, name, "store", &table);
  Product *product = visible_product(node, table);
  if (product)
    add_stored(graph, product, entry);
  else if (!table || !was_removed(graph, table))
    reject_yaml(name, "store", "%s has no table '%.80s'; %s", node->name, table ? table : "",
                rf_suggest(graph->pool, table ? table : "", storable_names(graph)));
}

// Stores the table at the end of every chain but that of the node `named`. Says if there was one.
static bool resolve_table(Graph *graph, const char *table, const ChainCopy *copy, const Node *named,
                          const Value *entry) {
  const Product *main = named ? &named->products[0] : NULL;
  bool found = false;
  for (int i = 0; i < graph->n_nodes; i++) {
    Node *node = graph->nodes[i];
    if (copy && !in_copy(copy, node->name)) continue;
    Product *product = own_product(node, table);
    if (!product || !is_final(graph, product, copy)) continue;
    if (main && !rf_public_columns(product->type)) continue;
    if (!main || !rf_same_text(main->type->name, product->type->name) ||
        !descends_from(node, named))
      add_stored(graph, product, entry);
    found = true;
  }
  return found || was_removed(graph, table);
}

// A bare name is that node's first output, and that table at the end of every other chain.
// COPY_TABLE is the table at the end of that copy.
static void resolve_name(Graph *graph, const Value *name, const Value *entry) {
  Node *named = find_node(graph, name->text);
  if (named && named->n_products == 0) named = NULL;
  if (named) add_stored(graph, &named->products[0], entry);
  bool found = resolve_table(graph, name->text, NULL, named, entry) || named;
  for (int i = 0; i < graph->n_copies; i++) {
    const ChainCopy *copy = &graph->copies[i];
    const size_t length = strlen(copy->name);
    if (strncmp(name->text, copy->name, length) == 0 && name->text[length] == '_')
      found |= resolve_table(graph, name->text + length + 1, copy, named, entry);
  }
  if (!found)
    reject_yaml(name, "store", "no node or table '%.80s'; %s", name->text,
                rf_suggest(graph->pool, name->text, storable_names(graph)));
}

static int by_name(const void *a, const void *b) {
  const Product *first = ((const KeptTable *)a)->product, *second = ((const KeptTable *)b)->product;
  const int order = strcmp(first->type->name, second->type->name);
  return order ? order : strcmp(first->node->name, second->node->name);
}

void resolve_store(Graph *graph) {
  RfPool *pool = graph->pool;
  for (int i = 0; i < graph->n_nodes; i++) {
    Node *node = graph->nodes[i];
    for (int p = 0; p < node->n_products; p++) {
      const RfOutput *port = node->products[p].port;
      if (port->always_stored ||
          (node->module->diagnostic && rf_public_columns(node->products[p].type)))
        add_stored(graph, &node->products[p], NULL);
    }
  }
  const Value *entries = as_list(pool, member(graph->pipeline, "store"));
  for (int i = 0; i < count_of(entries); i++) {
    const Value *entry = entries->members[i].value, *name = entry;
    if (entry->kind == VALUE_MAP) {
      expect_keys(pool, entry, "store", rf_split_text(pool, "table columns when", " "));
      name = member(entry, "table");
      if (!name) reject_yaml(entry, "store", "the entry needs a `table`");
    }
    (strchr(expect_text(name, "store"), '.') ? resolve_port : resolve_name)(graph, name, entry);
  }
  // The order of the list must not show in the hashes.
  if (graph->n_stored) qsort(graph->stored, (size_t)graph->n_stored, sizeof(KeptTable), by_name);
}

void settle_store(Graph *graph) {
  int kept = 0;
  for (int i = 0; i < graph->n_stored; i++) {
    KeptTable stored = graph->stored[i];
    if (stored.product->omitted) continue;
    stored.columns = kept_columns(graph->pool, &stored);
    stored.product->wanted |= stored.columns;
    stored.product->read = true;
    graph->stored[kept++] = stored;
  }
  graph->n_stored = kept;
}
