// A file usually extends another, so the schema requires nothing and lets null remove anything.
#include "engine/cli/json_schema.h"
#include "engine/run/caller.h"

#include "engine/config/pipeline.h"
#include "engine/graph/graph.h"
#include "engine/store/print.h"

static void print_names(RfNames names) {
  for (int i = 0; i < names.count; i++) {
    fputs(i ? "," : "", stdout);
    print_json_text(stdout, names.items[i]);
  }
}

static void print_params(RfPool *pool, const RfParam *table);

static void print_one_value(RfPool *pool, const RfParam *param) {
  if (param->type == PARAM_RECORDS) {
    fputs("{\"type\":\"object\",\"additionalProperties\":", stdout);
    print_params(pool, param->fields);
  } else if (param->type == PARAM_CHOICE && !param->names_of) {
    fputs("{\"enum\":[", stdout);
    print_names(rf_split_text(pool, param->choices, " "));
    putchar(']');
  } else if (param->type == PARAM_CHOICE || param->type == PARAM_TEXT) {
    fputs("{\"type\":[\"string\",\"number\"]", stdout);
  } else if (param->type == PARAM_BOOL) {
    fputs("{\"enum\":[true,false,\"yes\",\"no\",\"on\",\"off\"]", stdout);
  } else {
    // Some YAML readers take 1e-3 for text.
    printf("{\"type\":[\"%s\",\"string\"],\"pattern\":\"^[-+]?([0-9.]+([eE][-+]?[0-9]+)?|inf)$\"",
           param->type == PARAM_INT ? "integer" : "number");
    if (has_range(param) && isfinite(param->min))
      printf(",\"minimum\":%s", rf_real_text(pool, param->min));
    if (has_range(param) && isfinite(param->max))
      printf(",\"maximum\":%s", rf_real_text(pool, param->max));
  }
  putchar('}');
}

static void print_alternatives(RfPool *pool, const RfParam *param, bool keyed) {
  fputs("\"anyOf\":[{\"type\":\"null\"},", stdout);
  print_one_value(pool, param);
  if (param->list) {
    fputs(",{\"type\":\"array\",\"items\":", stdout);
    print_one_value(pool, param);
    putchar('}');
  }
  if (keyed) {
    fputs(",{\"type\":\"object\",\"additionalProperties\":{", stdout);
    print_alternatives(pool, param, false);
    fputs("}}", stdout);
  }
  putchar(']');
}

static void print_param(RfPool *pool, const RfParam *param) {
  const bool has_unit = param->unit && *param->unit;
  fputs("{\"description\":", stdout);
  print_json_text(stdout, rf_text(pool, "%s%s%s%s%s", param->meaning, has_unit ? "; in " : "",
                                  has_unit ? param->unit : "", param->fallback ? "; default " : "",
                                  param->fallback ? param->fallback : ""));
  putchar(',');
  print_alternatives(pool, param, param->keyed_by != NULL);
  putchar('}');
}

#define CLOSED_MAP "{\"type\":[\"object\",\"null\"],\"additionalProperties\":false,\"properties\":{"

static void print_params(RfPool *pool, const RfParam *table) {
  fputs(CLOSED_MAP, stdout);
  for (const RfParam *param = table; param && param->name; param++) {
    printf("%s\n\"%s\":", param == table ? "" : ",", param->name);
    print_param(pool, param);
  }
  fputs("}}", stdout);
}

static void print_node(RfPool *pool, const RfModule *module) {
  printf("\"%s\":" CLOSED_MAP "\"module\":{\"description\":", module->name);
  print_json_text(stdout, module->summary);
  fputs("},\"inputs\":" CLOSED_MAP, stdout);
  int n_wired = 0;
  for (const RfInput *input = module->inputs; input && input->name; input++)
    if (!input->carried)
      printf("%s\"%s\":{\"type\":[\"string\",\"null\"]}", n_wired++ ? "," : "", input->name);
  fputs("}},\"params\":", stdout);
  print_params(pool, module->params);
  if (module->source) {
    fputs(",\"optional\":{},\"tables\":{\"type\":[\"object\",\"null\"]},\"simulation\":", stdout);
    print_params(pool, module->source->simulator ? module->source->simulator->params : NULL);
  }
  fputs("}}", stdout);
}

// Several modules may have a parameter of one name.
static void print_shared(RfPool *pool) {
  RfNames names = {0}, references = {0};
  for (const RfModule *const *module = default_caller(pool)->registry->modules; *module; module++) {
    const RfSimulator *simulator = (*module)->source ? (*module)->source->simulator : NULL;
    const RfParam *tables[] = {(*module)->params, simulator ? simulator->params : NULL};
    for (int t = 0; t < COUNT_OF(tables); t++)
      for (const RfParam *param = tables[t]; param && param->name; param++) {
        const char *reference =
            rf_text(pool, "{\"$ref\":\"#/definitions/%s/properties/%s/properties/%s\"}",
                    (*module)->name, t ? "simulation" : "params", param->name);
        const int known = rf_find_name(names, param->name);
        if (known >= 0 && references.items)
          references.items[known] = rf_text(pool, "%s,%s", references.items[known], reference);
        if (known >= 0) continue;
        rf_add_name(pool, &names, param->name);
        rf_add_name(pool, &references, reference);
      }
  }
  fputs(CLOSED_MAP, stdout);
  for (int i = 0; i < names.count; i++)
    printf("%s\n\"%s\":{\"anyOf\":[%s]}", i ? "," : "", names.items[i], references.items[i]);
  fputs("}}", stdout);
}

// A node is checked as its `module`, or without one as the module of its own name.
static void print_nodes(RfNames modules) {
  fputs("{\"type\":[\"object\",\"null\"],\"properties\":{", stdout);
  for (int i = 0; i < modules.count; i++)
    printf("%s\n\"%s\":{\"if\":{\"required\":[\"module\"]},\"then\":{\"$ref\":\"#/definitions/"
           "any-node\"},"
           "\"else\":{\"$ref\":\"#/definitions/%s\"}}",
           i ? "," : "", modules.items[i], modules.items[i]);
  fputs("},\"additionalProperties\":{\"$ref\":\"#/definitions/any-node\"}}", stdout);
}

static void print_any_node(RfPool *pool, RfNames modules) {
  fputs("\"any-node\":{\"type\":[\"object\",\"null\"],\"propertyNames\":{\"enum\":[", stdout);
  print_names(rf_split_text(pool, NODE_KEYS, " "));
  fputs("]},\"properties\":{\"module\":{\"enum\":[", stdout);
  print_names(modules);
  fputs("]}},\"allOf\":[", stdout);
  for (int i = 0; i < modules.count; i++)
    printf("%s\n{\"if\":{\"required\":[\"module\"],\"properties\":{\"module\":{\"const\":\"%s\"}}},"
           "\"then\":{\"$ref\":\"#/definitions/%s\"}}",
           i ? "," : "", modules.items[i], modules.items[i]);
  fputs("]}", stdout);
}

void print_json_schema(RfPool *pool) {
  const RfNames modules = module_names(pool, default_caller(pool)->registry);
  fputs(
      "{\"$schema\":\"http://json-schema.org/draft-07/schema#\",\"title\":\"recoflow pipeline\",\n"
      "\"type\":\"object\",\"additionalProperties\":false,\"patternProperties\":{\"^x-\":{}},"
      "\"properties\":{\n"
      "\"description\":{\"type\":[\"string\",\"null\"]},\n"
      "\"simulate\":{\"type\":[\"integer\",\"null\"],\"minimum\":1},\n"
      "\"work_limit\":{\"type\":[\"number\",\"string\",\"null\"]},\n"
      "\"store\":{\"type\":[\"array\",\"string\",\"null\"],\"items\":{\"type\":[\"string\","
      "\"object\"],"
      "\"additionalProperties\":false,\"properties\":{\"table\":{},\"columns\":{},\"when\":{}}}},\n"
      "\"extends\":{\"type\":[\"string\",\"array\"],\"examples\":[",
      stdout);
  print_names(named_pipelines(pool));
  fputs("]},\n\"shared\":", stdout);
  print_shared(pool);
  fputs(",\n\"nodes\":", stdout);
  print_nodes(modules);
  fputs("},\n\"definitions\":{", stdout);
  print_any_node(pool, modules);
  for (const RfModule *const *module = default_caller(pool)->registry->modules; *module; module++) {
    puts(",");
    print_node(pool, *module);
  }
  puts("}}");
}
