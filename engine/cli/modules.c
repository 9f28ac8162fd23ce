// `recoflow modules`: the modules' descriptors, for people and for editors.
#include "engine/cli/command.h"
#include "engine/cli/json_schema.h"
#include "engine/graph/graph.h"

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

static const char *value_facts(Pool *pool, const Param *param) {
  static const char *const kinds[] = {
      [PARAM_BOOL] = "true or false", [PARAM_INT] = "whole number",
      [PARAM_FLOAT] = "number",       [PARAM_DOUBLE] = "number",
      [PARAM_TEXT] = "text",          [PARAM_RECORDS] = "map by name"};
  const char *facts = param->type != PARAM_CHOICE ? kinds[param->type]
                      : param->names_of
                          ? text(pool, "a name from %s", param->names_of)
                          : join_names(pool, split_text(pool, param->choices, " "), ", ");
  if (has_range(param)) facts = text(pool, "%.10g to %.10g", param->min, param->max);
  if (has_range(param) && param->type == PARAM_INT) facts = text(pool, "%s, whole", facts);
  if (*or_nothing(param->unit)) facts = text(pool, "%s (%s)", facts, param->unit);
  if (param->list) facts = text(pool, "list: %s", facts);
  if (param->keyed_by) facts = text(pool, "%s; one, or a map by %s", facts, param->keyed_by);
  return param->fallback ? text(pool, "%s; default %s", facts, param->fallback)
                         : text(pool, "%s; required", facts);
}

static void print_params(Pool *pool, const Param *table, const char *prefix) {
  for (; table && table->name; table++) {
    const char *name = text(pool, "%s%s", prefix, table->name);
    print_entry(name, value_facts(pool, table), table->meaning);
    print_params(pool, table->fields, text(pool, "%s.NAME.", name));
  }
}

static void print_columns(Pool *pool, const TableType *type, ColumnSet columns,
                          const char *required) {
  FOR_COLUMNS (column, type, columns) {
    const Column *about = &type->columns[column];
    const char *unit = or_nothing(about->unit);
    print_entry(about->name,
                has_word(required, about->name)
                    ? text(pool, "%s%srequired", unit, *unit ? "; " : "")
                    : unit,
                about->meaning);
  }
}

static void print_ports(Pool *pool, const Module *module) {
  print_heading("Port", "Kind | Table");
  for (const Input *input = module->inputs; input && input->name; input++)
    if (!input->carried)
      print_entry(input->name,
                  text(pool, "input of type %s", input->type ? input->type->name : "any"), "");
  for (const Output *output = module->outputs; output && output->type; output++)
    print_entry(output->type->name,
                output->annotates              ? "output: the input's rows"
                : public_columns(output->type) ? "output"
                                               : "output, for later nodes only",
                or_nothing(output->type->meaning));
}

static void print_module(Pool *pool, const Module *module) {
  printf(markdown ? "\n## %s\n\n%s.\n" : "%s: %s\n", module->name, module->summary);
  print_ports(pool, module);
  if (module->params && module->params->name) print_heading("Parameter", "Value | Meaning");
  print_params(pool, module->params, "");
  const Source *source = module->source;
  if (source && source->simulator) {
    print_heading("Under `simulation`", "Value | Meaning");
    print_params(pool, source->simulator->params, "");
  }
  for (const FileTable *const *file = source ? source->tables : NULL; file && *file; file++) {
    static const char *const places[] = {[FILE_EVENTS] = "input",
                                         [FILE_GEOMETRY] = "geometry",
                                         [FILE_CONDITIONS] = "input or geometry"};
    print_heading(text(pool, "Reads the %s%s table `%s`", (*file)->optional ? "optional " : "",
                       places[(*file)->kind], file_name_of(*file)),
                  "Unit | Meaning");
    print_columns(pool, (*file)->type,
                  column_set((*file)->type, "*") & ~column_set((*file)->type, (*file)->row_column),
                  (*file)->required);
  }
  for (const Output *output = module->outputs; output && output->type; output++) {
    const TableType *type = output->type;
    const ColumnSet columns =
        (column_set(type, output->columns) | column_set(type, output->on_demand)) &
        public_columns(type);
    if (columns) print_heading(text(pool, "Writes to `%s`", type->name), "Unit | Meaning");
    print_columns(pool, type, columns, NULL);
  }
  if (module->counters)
    printf("\nCounts: %s\n", join_names(pool, split_text(pool, module->counters, " "), ", "));
}

static Status modules(Pool *pool, Names arguments) {
  if (format && !has_word("text markdown json-schema", format))
    fail(STATUS_USAGE, "--format %s: choose from text, markdown, json-schema", format);
  markdown = same_text(format, "markdown");
  if (same_text(format, "json-schema")) {
    print_json_schema(pool);
  } else if (arguments.count) {
    const Module *module = find_module(arguments.items[0]);
    if (!module)
      fail(STATUS_USAGE, "no module '%s'; %s", arguments.items[0],
           suggest(pool, arguments.items[0], module_names(pool)));
    print_module(pool, module);
  } else if (markdown) {
    puts("# Modules\n\n"
         "Made from the modules' own tables by `recoflow modules --format markdown`. "
         "These are the\n"
         "modules' defaults; `recoflow check PIPELINE` prints a pipeline's values.");
    for (const Module *const *module = all_modules; *module; module++) print_module(pool, *module);
  } else {
    for (const Module *const *module = all_modules; *module; module++)
      printf("%-20s  %s\n", (*module)->name, (*module)->summary);
  }
  return STATUS_DONE;
}

const Command modules_command = {
    .name = "modules",
    .arguments = "[NAME]",
    .summary = "List the modules, or show one's ports, parameters and columns",
    .max_arguments = 1,
    .options = options,
    .main = modules};
