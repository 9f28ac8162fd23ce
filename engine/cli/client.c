// From an invocation to the library, and from its result to the printers.
#include "engine/cli/command.h"
#include "engine/cli/facts.h"
#include "engine/cli/print.h"
#include "engine/cli/progress.h"
#include "engine/cli/spool.h"

RfNames take_option(Invocation *call, const char *name) {
  RfNames values = {0};
  int n_kept = 0;
  for (int i = 0; i < call->n_options; i++)
    if (rf_same_text(call->options[i].name, name))
      rf_add_name(call->pool, &values, call->options[i].value);
    else
      call->options[n_kept++] = call->options[i];
  call->n_options = n_kept;
  rf_add_name(call->pool, &values, NULL);
  values.count--;
  return values;
}

static const char *take_last(Invocation *call, const char *name) {
  const RfNames values = take_option(call, name);
  return values.count ? values.items[values.count - 1] : NULL;
}

// How the work ended, which is said after its result.
typedef struct {
  RfStatus status;
  const char *message;
  RfResult *result;
} Ending;

static void pass_on(Ending ending) {
  if (ending.status != RF_OK) rf_fail(ending.status, "%s", ending.message);
}

static void free_command(void *command) { rf_command_free(command); }
static void cancel_command(void *command) { rf_command_cancel(command); }

static Ending execute(Invocation *call) {
  RfCommand *command;
  require(rf_command_new(call->context, call->command->name, &command));
  rf_pool_defer(call->pool, free_command, command);
  for (int i = 0; i < call->arguments.count; i++)
    require(rf_command_set(command, NULL, call->arguments.items[i]));
  for (int i = 0; i < call->n_options; i++)
    require(rf_command_set(command, call->options[i].name, call->options[i].value));
  follow_work(call->pool, call->context, cancel_command, command);
  const RfStatus status = rf_command_execute(command);
  return (Ending){status, rf_text(call->pool, "%s", rf_error()), rf_command_result(command)};
}

void execute_command(Invocation *call) {
  const Ending ending = execute(call);
  if (rf_result_text(ending.result)) fputs(rf_result_text(ending.result), stdout);
  if (call->command->print) call->command->print(call->pool, ending.result);
  pass_on(ending);
}

void execute_query(Invocation *call) {
  const PrintFormat format = print_format(call->pool, take_last(call, "format"));
  const Ending ending = execute(call);
  spool_start();
  print_query(call->pool, ending.result, format);
  pass_on(ending);
}

static void free_pipeline(void *pipeline) { rf_pipeline_free(pipeline); }
static void free_run(void *run) { rf_run_free(run); }
static void cancel_run(void *run) { rf_run_cancel(run); }

static RfRun *new_run(Invocation *call) {
  RfPipeline *pipeline;
  require(rf_pipeline_open(call->context, call->arguments.items[0], take_option(call, "set").items,
                           &pipeline));
  rf_pool_defer(call->pool, free_pipeline, pipeline);
  RfRun *run;
  require(rf_run_new(pipeline, &run));
  rf_pool_defer(call->pool, free_run, run);
  for (int i = 0; i < call->n_options; i++)
    require(rf_run_set(run, call->options[i].name, call->options[i].value));
  for (int i = 1; i < call->arguments.count; i++)
    require(rf_run_set(run, NULL, call->arguments.items[i]));
  return run;
}

void execute_run(Invocation *call) {
  const char *output = take_last(call, "output");
  RfRun *run = new_run(call);
  require(rf_run_set(run, "output", output ? output : RF_DEFAULT_DATABASE));
  follow_work(call->pool, call->context, cancel_run, run);
  const RfStatus status = rf_run_all(run);
  const Ending ending = {status, rf_text(call->pool, "%s", rf_error()), rf_run_result(run)};
  print_run(call->pool, ending.result);
  pass_on(ending);
}
