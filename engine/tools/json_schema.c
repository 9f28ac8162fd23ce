// A file usually extends another, so the schema requires nothing and lets null remove anything.
#include "engine/tools/json_schema.h"

#include "engine/config/pipeline.h"
#include "engine/graph/graph.h"
#include "engine/tools/json.h"

// Opens a schema for values of these types, which spaces separate.
static void open_typed(RfPool *pool, Json *json, const char *key, const char *types) {
  json_open(json, key, '{');
  if (strchr(types, ' '))
    json_names(json, "type", rf_split_text(pool, types, " "));
  else
    json_text(json, "type", types);
}

static void add_typed(RfPool *pool, Json *json, const char *key, const char *types) {
  open_typed(pool, json, key, types);
  json_close(json, '}');
}

static void add_single(Json *json, const char *key, const char *name, const char *text) {
  json_open(json, key, '{');
  json_text(json, name, text);
  json_close(json, '}');
}

static void add_reference(RfPool *pool, Json *json, const char *key, const char *definition) {
  add_single(json, key, "$ref", rf_text(pool, "#/definitions/%s", definition));
}

static void add_choices(Json *json, const char *key, RfNames choices) {
  json_open(json, key, '{');
  json_names(json, "enum", choices);
  json_close(json, '}');
}

// A map with no keys but those that are added before close_map().
static void open_map(RfPool *pool, Json *json, const char *key) {
  open_typed(pool, json, key, "object null");
  json_literal(json, "additionalProperties", "false");
  json_open(json, "properties", '{');
}

static void close_map(Json *json) {
  json_close(json, '}');
  json_close(json, '}');
}

// Its alternatives are added before close_alternatives().
static void open_alternatives(Json *json, const char *key, const char *description) {
  json_open(json, key, '{');
  if (description) json_text(json, "description", description);
  json_open(json, "anyOf", '[');
}

static void close_alternatives(Json *json) {
  json_close(json, ']');
  json_close(json, '}');
}

static void add_params(RfPool *pool, Json *json, const char *key, const RfParam *table);
static void add_alternatives(RfPool *pool, Json *json, const RfParam *param);

static void add_map_of(RfPool *pool, Json *json, const char *key, const RfParam *values) {
  open_typed(pool, json, key, "object");
  open_alternatives(json, "additionalProperties", NULL);
  add_alternatives(pool, json, values);
  close_alternatives(json);
  json_close(json, '}');
}

static void add_number(RfPool *pool, Json *json, const char *key, const RfParam *param) {
  // Some YAML readers take 1e-3 for text.
  open_typed(pool, json, key, param->type == PARAM_INT ? "integer string" : "number string");
  json_text(json, "pattern", "^[-+]?([0-9.]+([eE][-+]?[0-9]+)?|inf)$");
  if (has_range(param) && isfinite(param->min))
    json_literal(json, "minimum", "%s", rf_real_text(pool, param->min));
  if (has_range(param) && isfinite(param->max))
    json_literal(json, "maximum", "%s", rf_real_text(pool, param->max));
  json_close(json, '}');
}

static void add_one_value(RfPool *pool, Json *json, const char *key, const RfParam *param) {
  if (param->plain) {
    add_map_of(pool, json, key, param->fields);
  } else if (param->type == PARAM_RECORDS) {
    open_typed(pool, json, key, "object");
    add_params(pool, json, "additionalProperties", param->fields);
    json_close(json, '}');
  } else if (param->type == PARAM_CHOICE && !param->names_of) {
    add_choices(json, key, rf_split_text(pool, param->choices, " "));
  } else if (param->type == PARAM_CHOICE || param->type == PARAM_TEXT) {
    add_typed(pool, json, key, "string number");
  } else if (param->type == PARAM_BOOL) {
    json_literal(json, key, "{\"enum\":[true,false,\"yes\",\"no\",\"on\",\"off\"]}");
  } else {
    add_number(pool, json, key, param);
  }
}

static void add_alternatives(RfPool *pool, Json *json, const RfParam *param) {
  add_typed(pool, json, NULL, "null");
  add_one_value(pool, json, NULL, param);
  if (!param->list) return;
  open_typed(pool, json, NULL, "array");
  add_one_value(pool, json, "items", param);
  json_close(json, '}');
}

static void add_param(RfPool *pool, Json *json, const RfParam *param) {
  const bool has_unit = param->unit && *param->unit;
  json->new_line = true;
  open_alternatives(json, param->name,
                    rf_text(pool, "%s%s%s%s%s", param->meaning, has_unit ? "; in " : "",
                            has_unit ? param->unit : "", param->fallback ? "; default " : "",
                            param->fallback ? param->fallback : ""));
  add_alternatives(pool, json, param);
  if (param->keyed_by) add_map_of(pool, json, NULL, param);
  close_alternatives(json);
}

static void add_params(RfPool *pool, Json *json, const char *key, const RfParam *table) {
  open_map(pool, json, key);
  for (; table && table->name; table++) add_param(pool, json, table);
  close_map(json);
}

static void add_inputs(RfPool *pool, Json *json, const RfModule *module) {
  open_map(pool, json, "inputs");
  for (const RfInput *input = module->inputs; input && input->name; input++)
    if (!input->carried)
      add_typed(pool, json, input->name, input->several ? "string array null" : "string null");
  close_map(json);
}

static void add_node(RfPool *pool, Json *json, const RfModule *module) {
  json->new_line = true;
  open_map(pool, json, module->name);
  add_single(json, "module", "description", module->summary);
  add_typed(pool, json, "when", "string null");
  if (module->combines_filters)
    add_typed(pool, json, "inputs", "object null");
  else
    add_inputs(pool, json, module);
  add_params(pool, json, "params", module->params);
  if (module->source) {
    json_literal(json, "optional", "{}");
    add_typed(pool, json, "tables", "object null");
    add_params(pool, json, "simulation", simulation_params(module));
  } else { // it may have been a source in the pipeline that this one extends
    add_typed(pool, json, "tables", "null");
    add_typed(pool, json, "simulation", "object null");
  }
  close_map(json);
}

// Several modules may have a parameter of one name.
static void add_shared(RfPool *pool, Json *json, const Registry *registry) {
  RfNames names = {0}, definitions = {0};
  for (int m = 0; m < registry->n_modules; m++) {
    const RfModule *module = registry->modules[m];
    const RfParam *tables[] = {module->params, simulation_params(module)};
    for (int t = 0; t < COUNT_OF(tables); t++)
      for (const RfParam *param = tables[t]; param && param->name; param++) {
        rf_add_name(pool, &names, param->name);
        rf_add_name(pool, &definitions,
                    rf_text(pool, "%s/properties/%s/properties/%s", module->name,
                            t ? "simulation" : "params", param->name));
      }
  }
  open_map(pool, json, "shared");
  for (int first = 0; first < names.count; first++) {
    if (rf_find_name(names, names.items[first]) < first) continue;
    json->new_line = true;
    open_alternatives(json, names.items[first], NULL);
    for (int i = first; i < definitions.count; i++)
      if (rf_same_text(names.items[i], names.items[first]))
        add_reference(pool, json, NULL, definitions.items[i]);
    close_alternatives(json);
  }
  close_map(json);
}

// A node is checked as its `module`, or without one as the module of its own name.
static void add_nodes(RfPool *pool, Json *json, RfNames modules) {
  open_typed(pool, json, "nodes", "object null");
  json_open(json, "properties", '{');
  for (int i = 0; i < modules.count; i++) {
    json->new_line = true;
    json_open(json, modules.items[i], '{');
    json_literal(json, "if", "{\"required\":[\"module\"]}");
    add_reference(pool, json, "then", "any-node");
    add_reference(pool, json, "else", modules.items[i]);
    json_close(json, '}');
  }
  json_close(json, '}');
  add_reference(pool, json, "additionalProperties", "any-node");
  json_close(json, '}');
}

static void add_any_node(RfPool *pool, Json *json, RfNames modules) {
  open_typed(pool, json, "any-node", "object null");
  add_choices(json, "propertyNames", rf_split_text(pool, NODE_KEYS, " "));
  json_open(json, "properties", '{');
  add_choices(json, "module", modules);
  json_close(json, '}');
  json_open(json, "allOf", '[');
  for (int i = 0; i < modules.count; i++) {
    json->new_line = true;
    json_open(json, NULL, '{');
    json_open(json, "if", '{');
    json_literal(json, "required", "[\"module\"]");
    json_open(json, "properties", '{');
    add_single(json, "module", "const", modules.items[i]);
    close_map(json);
    add_reference(pool, json, "then", modules.items[i]);
    json_close(json, '}');
  }
  close_alternatives(json);
}

static void add_plain_keys(RfPool *pool, Json *json) {
  add_typed(pool, json, "description", "string null");
  json_literal(json, "simulate", "{\"type\":[\"integer\",\"null\"],\"minimum\":1}");
  add_typed(pool, json, "work_limit", "number string null");
  open_typed(pool, json, "store", "array string null");
  json_literal(json, "items",
               "{\"type\":[\"string\",\"object\"],\"additionalProperties\":false,"
               "\"properties\":{\"table\":{},\"columns\":{},\"when\":{}}}");
  json_close(json, '}');
  open_typed(pool, json, "extends", "string array");
  json_names(json, "examples", named_pipelines(pool));
  json_close(json, '}');
}

// A copy is a chain's name, or a map with the same keys as the file around it.
static void add_include(RfPool *pool, Json *json) {
  open_typed(pool, json, "include", "object null");
  open_alternatives(json, "additionalProperties", NULL);
  add_typed(pool, json, NULL, "string array");
  open_map(pool, json, NULL);
  const RfNames keys = rf_split_text(pool, COPY_KEYS, " ");
  for (int i = 0; i < keys.count; i++)
    if (rf_same_text(keys.items[i], "inputs"))
      add_typed(pool, json, "inputs", "object null");
    else
      add_single(json, keys.items[i], "$ref", rf_text(pool, "#/properties/%s", keys.items[i]));
  close_map(json);
  close_alternatives(json);
  json_close(json, '}');
}

void write_json_schema(RfPool *pool, FILE *to, const Registry *registry) {
  const RfNames modules = module_names(pool, registry);
  Json *json = &(Json){.to = to};
  json_open(json, NULL, '{');
  json_text(json, "$schema", "http://json-schema.org/draft-07/schema#");
  json_text(json, "title", "recoflow pipeline");
  json_text(json, "type", "object");
  json_literal(json, "additionalProperties", "false");
  json_literal(json, "patternProperties", "{\"^x-\":{}}");
  json_open(json, "properties", '{');
  add_plain_keys(pool, json);
  add_shared(pool, json, registry);
  add_nodes(pool, json, modules);
  add_include(pool, json);
  json_close(json, '}');
  json_open(json, "definitions", '{');
  add_any_node(pool, json, modules);
  for (int m = 0; m < registry->n_modules; m++) add_node(pool, json, registry->modules[m]);
  close_map(json);
  putc('\n', to);
}
