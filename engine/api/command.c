#include "engine/api/call.h"
#include "engine/api/tables.h"
#include "engine/tools/tool.h"

static const Tool *const tools[] = {
    &bench_tool, &verify_tool, &scan_tool,    &tune_tool,   &propose_tool, &neighbours_tool,
    &rerun_tool, &list_tool,   &modules_tool, &check_tool,  &graph_tool,   &query_tool,
    &diff_tool,  &report_tool, &trace_tool,   &export_tool, &merge_tool};

struct RfCommand {
  RfPool *pool;
  const RfContext *context;
  Caller *caller;
  const Tool *tool;
  Options given;
  RfResult *result;
};

typedef struct {
  const RfContext *context;
  const char *name;
} Creation;

static const Tool *find_tool(RfPool *pool, const char *name) {
  RfNames names = {0};
  for (int i = 0; i < COUNT_OF(tools); i++) rf_add_name(pool, &names, tools[i]->name);
  const int found = rf_find_name(names, name);
  if (found < 0) rf_fail(RF_USAGE, "unknown command '%s'; %s", name, rf_suggest(pool, name, names));
  return tools[found];
}

static void *create(RfPool *pool, const void *given) {
  const Creation *creation = given;
  const RfCommand command = {.pool = pool,
                             .context = creation->context,
                             .caller = context_caller(pool, creation->context),
                             .tool = find_tool(pool, creation->name)};
  return rf_pool_copy(pool, &command, sizeof command);
}

RfStatus rf_command_new(RfContext *context, const char *name, RfCommand **command) {
  if (!context || !name || !command) return refuse_null(__func__);
  return library_create(context, create, &(Creation){context, name}, command);
}

void rf_command_free(RfCommand *command) {
  if (command) rf_pool_free(command->pool);
}

static void refuse_if_executed(const RfCommand *command) {
  if (command->result)
    rf_fail(RF_USAGE, "this %s has been executed; make a new command", command->tool->name);
}

typedef struct {
  RfCommand *command;
  Option option;
} Choice;

static RfStatus choose(void *arguments) {
  const Choice *choice = arguments;
  RfCommand *command = choice->command;
  refuse_if_executed(command);
  add_option(command->pool, &command->given, command->tool->options, choice->option.name,
             choice->option.value);
  return RF_OK;
}

RfStatus rf_command_set(RfCommand *command, const char *option, const char *value) {
  if (!command) return refuse_null(__func__);
  return library_call(command->context, choose, &(Choice){command, {option, value}});
}

typedef struct {
  RfCommand *command;
  GivenTables *tables;
  HostTable table;
} Gift;

static RfStatus add_table(void *arguments) {
  const Gift *gift = arguments;
  refuse_if_executed(gift->command);
  give_table(gift->command->pool, gift->tables, gift->table);
  return RF_OK;
}

RfStatus rf_command_geometry(RfCommand *command, const char *source, const char *table,
                             const struct ArrowSchema *schema, struct ArrowArray *array) {
  if (!command || !table || !schema || !array) return refuse_null(__func__);
  return library_call(command->context, add_table,
                      &(Gift){command, &command->caller->geometry, {source, table, schema, array}});
}

RfStatus rf_command_input(RfCommand *command, const char *source, const char *table,
                          const struct ArrowSchema *schema, struct ArrowArray *array) {
  if (!command || !table || !schema || !array) return refuse_null(__func__);
  return library_call(command->context, add_table,
                      &(Gift){command, &command->caller->inputs, {source, table, schema, array}});
}

typedef struct {
  RfCommand *command;
  RfPool *pool; // of the work, whose devices and locks must not wait for rf_command_free()
} Execution;

static RfStatus execute(void *arguments) {
  Execution *execution = arguments;
  RfCommand *command = execution->command;
  const Tool *tool = command->tool;
  refuse_if_executed(command);
  RfPool *pool = execution->pool = rf_pool_new(command->pool);
  const RfNames positional = option_list(pool, &command->given, NULL);
  if (positional.count < tool->min_arguments || positional.count > tool->max_arguments)
    rf_fail(RF_USAGE, "%s: too %s arguments; see `recoflow %s --help`", tool->name,
            positional.count < tool->min_arguments ? "few" : "many", tool->name);
  command->result = result_new(command->pool);
  command->result->context = command->context;
  tool->work(&(Request){pool, command->caller, &command->given, positional, command->result});
  result_return(command->result);
  return RF_OK;
}

RfStatus rf_command_execute(RfCommand *command) {
  if (!command) return refuse_null(__func__);
  Execution execution = {.command = command};
  const RfStatus status = library_call(command->context, execute, &execution);
  rf_pool_free(execution.pool);
  return status;
}

void rf_command_cancel(RfCommand *command) {
  if (command) command->caller->cancelled = true;
}

RfResult *rf_command_result(RfCommand *command) { return command ? command->result : NULL; }
