// `recoflow modules`: the modules' descriptors, for people and for editors.
#include "engine/cli/command.h"
#include "engine/cli/json_schema.h"
#include "engine/graph/ports.h"
#include "engine/run/caller.h"

static const char *format;

static const struct poptOption options[] = {
    {"format", 0, POPT_ARG_STRING, &format, 0,
     "markdown is the reference page; json-schema gives editors completion for pipeline files",
     "text|markdown|json-schema"},
    POPT_TABLEEND};

static bool markdown;

static const char *or_nothing(const char *string) { return string ? string : ""; }

static void print_heading(const char *title, const char *columns) {
  if (!markdown) {
    printf("\n%s\n", title);
    return;
  }
  printf("\n| %s | %s |\n| ---", title, columns);
  for (const char *bar = columns; bar; bar = strchr(bar + 1, '|')) fputs(" | ---", stdout);
  puts(" |");
}

static void print_cell(const char *string) {
  for (putchar(' '); *string; string++) printf(strchr("|*<", *string) ? "\\%c" : "%c", *string);
  fputs(" |", stdout);
}

// In a terminal the facts follow the name, and the meaning has a line of its own.
static void print_entry(const char *name, const char *facts, const char *meaning) {
  if (markdown) {
    printf("| `%s` |", name);
    print_cell(facts);
    print_cell(meaning);
    putchar('\n');
  } else {
    printf("  %-26s %s\n", name, facts);
    if (*meaning) printf("      %s\n", meaning);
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

static void print_params(RfPool *pool, const RfParam *table, const char *prefix) {
  for (; table && table->name; table++) {
    const char *name = rf_text(pool, "%s%s", prefix, table->name);
    print_entry(name, value_facts(pool, table), table->meaning);
    print_params(pool, table->fields, rf_text(pool, "%s.NAME.", name));
  }
}

static void print_columns(RfPool *pool, const RfTableType *type, RfColumnSet columns,
                          const char *required) {
  FOR_COLUMNS (column, type, columns) {
    const RfColumn *about = &type->columns[column];
    const char *unit = or_nothing(about->unit);
    print_entry(about->name,
                rf_has_word(required, about->name)
                    ? rf_text(pool, "%s%srequired", unit, *unit ? "; " : "")
                    : unit,
                about->meaning);
  }
}

static void print_ports(RfPool *pool, const RfModule *module) {
  print_heading("Port", "Kind | Table");
  for (const RfInput *input = module->inputs; input && input->name; input++)
    if (!input->carried)
      print_entry(input->name,
                  rf_text(pool, "input of type %s", input->type ? input->type->name : "any"), "");
  for (const RfOutput *output = module->outputs; output && output->type; output++)
    print_entry(output->type->name,
                output->annotates                 ? "output: the input's rows"
                : rf_public_columns(output->type) ? "output"
                                                  : "output, for later nodes only",
                or_nothing(output->type->meaning));
}

static void print_module(RfPool *pool, const RfModule *module) {
  printf(markdown ? "\n## %s\n\n%s.\n" : "%s: %s\n", module->name, module->summary);
  print_ports(pool, module);
  if (module->params && module->params->name) print_heading("Parameter", "Value | Meaning");
  print_params(pool, module->params, "");
  const RfSource *source = module->source;
  if (source && source->simulator) {
    print_heading("Under `simulation`", "Value | Meaning");
    print_params(pool, source->simulator->params, "");
  }
  for (const RfFileTable *const *file = source ? source->tables : NULL; file && *file; file++) {
    static const char *const places[] = {[FILE_EVENTS] = "input",
                                         [FILE_GEOMETRY] = "geometry",
                                         [FILE_CONDITIONS] = "input or geometry"};
    print_heading(rf_text(pool, "Reads the %s%s table `%s`", (*file)->optional ? "optional " : "",
                          places[(*file)->kind], file_name_of(*file)),
                  "Unit | Meaning");
    print_columns(pool, (*file)->type,
                  rf_column_set((*file)->type, "*") &
                      ~rf_column_set((*file)->type, (*file)->row_column),
                  (*file)->required);
  }
  for (const RfOutput *output = module->outputs; output && output->type; output++) {
    const WrittenColumns written = written_columns(pool, output);
    const RfTableType *type = &written.type;
    const RfColumnSet columns = written.columns & rf_public_columns(type);
    if (columns) print_heading(rf_text(pool, "Writes to `%s`", type->name), "Unit | Meaning");
    print_columns(pool, type, columns, NULL);
  }
  const RfNames counted = counted_names(pool, module);
  if (counted.count) printf("\nCounts: %s\n", rf_join_names(pool, counted, ", "));
}

static RfStatus modules(RfPool *pool, RfNames arguments) {
  if (format && !rf_has_word("text markdown json-schema", format))
    rf_fail(RF_USAGE, "--format %s: choose from text, markdown, json-schema", format);
  markdown = rf_same_text(format, "markdown");
  if (rf_same_text(format, "json-schema")) {
    print_json_schema(pool);
  } else if (arguments.count) {
    const RfModule *module = find_module(default_caller(pool)->registry, arguments.items[0]);
    if (!module)
      rf_fail(
          RF_USAGE, "no module '%s'; %s", arguments.items[0],
          rf_suggest(pool, arguments.items[0], module_names(pool, default_caller(pool)->registry)));
    print_module(pool, module);
  } else if (markdown) {
    puts("# Modules\n\n"
         "Made from the modules' own tables by `recoflow modules --format markdown`. "
         "These are the\n"
         "modules' defaults; `recoflow check PIPELINE` prints a pipeline's values.");
    for (const RfModule *const *module = default_caller(pool)->registry->modules; *module; module++)
      print_module(pool, *module);
  } else {
    for (const RfModule *const *module = default_caller(pool)->registry->modules; *module; module++)
      printf("%-20s  %s\n", (*module)->name, (*module)->summary);
  }
  return RF_OK;
}

const Command modules_command = {
    .name = "modules",
    .arguments = "[NAME]",
    .summary = "List the modules, or show one's ports, parameters and columns",
    .max_arguments = 1,
    .options = options,
    .main = modules};
