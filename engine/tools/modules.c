// `recoflow modules`: the modules' descriptors, for people and for editors.
#include "engine/graph/ports.h"
#include "engine/tools/document.h"
#include "engine/tools/json_schema.h"

typedef struct {
  RfPool *pool;
  FILE *to;
  bool markdown;
  Registry above; // the modules that are already on it
} Page;

static const char *or_nothing(const char *string) { return string ? string : ""; }

static void write_heading(const Page *page, const char *title, const char *columns) {
  if (!page->markdown) {
    fprintf(page->to, "\n%s\n", title);
    return;
  }
  fprintf(page->to, "\n| %s | %s |\n| ---", title, columns);
  for (const char *bar = columns; bar; bar = strchr(bar + 1, '|')) fputs(" | ---", page->to);
  fputs(" |\n", page->to);
}

static void write_cell(const Page *page, const char *string) {
  for (putc(' ', page->to); *string; string++)
    fprintf(page->to, strchr("|*<", *string) ? "\\%c" : "%c", *string);
  fputs(" |", page->to);
}

// In a terminal the facts follow the name, and the meaning has a line of its own.
static void write_entry(const Page *page, const char *name, const char *facts,
                        const char *meaning) {
  if (page->markdown) {
    fprintf(page->to, "| `%s` |", name);
    write_cell(page, facts);
    write_cell(page, meaning);
    putc('\n', page->to);
  } else {
    fprintf(page->to, "  %-26s %s\n", name, facts);
    if (*meaning) fprintf(page->to, "      %s\n", meaning);
  }
}

static const char *value_facts(RfPool *pool, const RfParam *param) {
  static const char *const kinds[] = {
      [PARAM_BOOL] = "true or false", [PARAM_INT] = "whole number",
      [PARAM_FLOAT] = "number",       [PARAM_DOUBLE] = "number",
      [PARAM_TEXT] = "text",          [PARAM_RECORDS] = "map by name"};
  const char *facts = param->type != PARAM_CHOICE ? kinds[param->type]
                      : param->names_of
                          ? rf_text(pool, "a name from %s", param->names_of)
                          : rf_join_names(pool, rf_split_text(pool, param->choices, " "), ", ");
  if (has_range(param)) facts = rf_text(pool, "%.10g to %.10g", param->min, param->max);
  if (has_range(param) && param->type == PARAM_INT) facts = rf_text(pool, "%s, whole", facts);
  if (*or_nothing(param->unit)) facts = rf_text(pool, "%s (%s)", facts, param->unit);
  if (param->list) facts = rf_text(pool, "list: %s", facts);
  if (param->keyed_by) facts = rf_text(pool, "%s; one, or a map by %s", facts, param->keyed_by);
  return param->fallback ? rf_text(pool, "%s; default %s", facts, param->fallback)
                         : rf_text(pool, "%s; required", facts);
}

// One simulator's parameters may end with all those of another.
static const char *written_above(const Page *page, const RfParam *rest) {
  for (int i = 0; i < page->above.n_modules; i++)
    if (simulation_params(page->above.modules[i]) == rest) return page->above.modules[i]->name;
  return NULL;
}

static void write_params(const Page *page, const RfParam *table, const char *prefix) {
  for (; table && table->name; table++) {
    if (written_above(page, table)) {
      write_entry(page, "...", "",
                  rf_text(page->pool, "And those of `%s`", written_above(page, table)));
      return;
    }
    const char *name = rf_text(page->pool, "%s%s", prefix, table->name);
    write_entry(page, name, value_facts(page->pool, table), table->meaning);
    if (table->plain)
      write_entry(page, rf_text(page->pool, "%s.NAME", name),
                  value_facts(page->pool, table->fields), table->fields->meaning);
    else
      write_params(page, table->fields, rf_text(page->pool, "%s.NAME.", name));
  }
}

static void write_columns(const Page *page, const RfTableType *type, RfColumnSet columns,
                          const char *required) {
  FOR_COLUMNS (column, type, columns) {
    const RfColumn *about = &type->columns[column];
    const char *unit = or_nothing(about->unit);
    write_entry(page, about->name,
                rf_has_word(required, about->name)
                    ? rf_text(page->pool, "%s%srequired", unit, *unit ? "; " : "")
                    : unit,
                about->meaning);
  }
}

static void write_ports(const Page *page, const RfModule *module) {
  write_heading(page, "Port", "Kind | Table");
  for (const RfInput *input = module->inputs; input && input->name; input++)
    if (!input->carried)
      write_entry(page, input->name,
                  rf_text(page->pool, "input of type %s", input->type ? input->type->name : "any"),
                  input->several ? "One table, or a list of them" : "");
  for (const RfOutput *output = module->outputs; output && output->type; output++)
    write_entry(page, output->type->name,
                output->annotates ? "output: the input's rows"
                : output->selects ? "output: some of the input's rows"
                : rf_public_columns(output->type) || !has_catalogue(output)
                    ? "output"
                    : "output, for later nodes only",
                or_nothing(output->type->meaning));
}

static void write_module(const Page *page, const RfModule *module) {
  fprintf(page->to, page->markdown ? "\n## %s\n\n%s.\n" : "%s: %s\n", module->name,
          module->summary);
  write_ports(page, module);
  if (module->params && module->params->name) write_heading(page, "Parameter", "Value | Meaning");
  write_params(page, module->params, "");
  const RfSource *source = module->source;
  if (source && source->simulator) {
    write_heading(page, "Under `simulation`", "Value | Meaning");
    write_params(page, source->simulator->params, "");
  }
  for (const RfFileTable *const *file = source ? source->tables : NULL; file && *file; file++) {
    static const char *const places[] = {[FILE_EVENTS] = "input",
                                         [FILE_GEOMETRY] = "geometry",
                                         [FILE_CONDITIONS] = "input or geometry"};
    write_heading(page,
                  rf_text(page->pool, "Reads the %s%s table `%s`",
                          (*file)->optional ? "optional " : "", places[(*file)->kind],
                          file_name_of(*file)),
                  "Unit | Meaning");
    write_columns(page, (*file)->type,
                  rf_column_set((*file)->type, "*") &
                      ~rf_column_set((*file)->type, (*file)->row_column),
                  (*file)->required);
  }
  for (const RfOutput *output = module->outputs; output && output->type; output++) {
    const WrittenColumns written = written_columns(page->pool, output);
    const RfTableType *type = &written.type;
    const RfColumnSet columns = written.columns & rf_public_columns(type);
    if (columns)
      write_heading(page, rf_text(page->pool, "Writes to `%s`", type->name), "Unit | Meaning");
    write_columns(page, type, columns, NULL);
  }
  const RfNames counted = counted_names(page->pool, module);
  if (counted.count) fprintf(page->to, "\nCounts: %s\n", rf_join_names(page->pool, counted, ", "));
}

static void describe_modules(Page *page, const Registry *registry, RfNames named) {
  if (named.count) {
    const RfModule *module = find_module(registry, named.items[0]);
    if (!module)
      rf_fail(RF_USAGE, "no module '%s'; %s", named.items[0],
              rf_suggest(page->pool, named.items[0], module_names(page->pool, registry)));
    write_module(page, module);
    return;
  }
  fputs("# Modules\n\n"
        "Made from the modules' own tables by `recoflow modules --format markdown`. "
        "These are the\n"
        "modules' defaults; `recoflow check PIPELINE` prints a pipeline's values.\n",
        page->to);
  page->above.modules = registry->modules;
  for (; page->above.n_modules < registry->n_modules; page->above.n_modules++)
    write_module(page, registry->modules[page->above.n_modules]);
}

static void modules(const Request *request) {
  RfPool *pool = request->pool;
  const Registry *registry = request->caller->registry;
  enum { TEXT, MARKDOWN, JSON_SCHEMA };
  const int format = choice_among(pool, "--format", option_text(request->given, "format", "text"),
                                  "text markdown json-schema");
  if (format == TEXT && request->arguments.count == 0) {
    const RfCursor *table = result_table(request->result, "modules", "name summary");
    for (int i = 0; i < registry->n_modules; i++)
      ADD_ROW(table, SQL_TEXT(registry->modules[i]->name), SQL_TEXT(registry->modules[i]->summary));
    return;
  }
  Document *document = document_open(request, NULL);
  if (format == JSON_SCHEMA)
    write_json_schema(pool, document->to, registry);
  else
    describe_modules(&(Page){pool, document->to, .markdown = format == MARKDOWN}, registry,
                     request->arguments);
  document_finish(document);
}

const Tool modules_tool = {"modules", "format=", 0, 1, modules};
