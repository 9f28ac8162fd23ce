// The program: picks a command, parses its options and turns a failure into an exit status.
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "engine/base/log.h"
#include "engine/base/system.h"
#include "engine/cli/command.h"

// In the order of the help text.
// clang-format off
#define COMMANDS(COMMAND) \
  COMMAND(run_command) \
  COMMAND(bench_command) \
  COMMAND(verify_command) \
  COMMAND(scan_command) \
  COMMAND(tune_command) \
  COMMAND(propose_command) \
  COMMAND(rerun_command) \
  COMMAND(list_command) \
  COMMAND(modules_command) \
  COMMAND(check_command) \
  COMMAND(graph_command) \
  COMMAND(query_command) \
  COMMAND(diff_command) \
  COMMAND(report_command) \
  COMMAND(trace_command) \
  COMMAND(export_command) \
  COMMAND(merge_command)

// clang-format on

#define DECLARE(command) extern const Command command;
#define POINT_TO(command) &(command),
COMMANDS(DECLARE)
static const Command *const commands[] = {COMMANDS(POINT_TO)};

typedef struct {
  RfPool *pool;
  int argc;
  const char **argv;
  RfStatus status;
} Invocation;

static void print_overview(FILE *to) {
  fputs("Usage: recoflow COMMAND [ARGUMENTS] [OPTIONS]\n\n"
        "Reconstructs collider events on a GPU or on CPUs, from graphs written in YAML.\n\n",
        to);
  for (int i = 0; i < COUNT_OF(commands); i++)
    fprintf(to, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
  fputs("\nStart with `recoflow run demo`. `recoflow COMMAND --help` lists a command's options.\n"
        "Exit status: 0 done, 1 failed, 2 wrong usage, configuration or input, "
        "3 some events failed.\n",
        to);
}

static const Command *find_command(RfPool *pool, const char *name) {
  RfNames names = {0};
  for (int i = 0; i < COUNT_OF(commands); i++) rf_add_name(pool, &names, commands[i]->name);
  const int found = rf_find_name(names, name);
  if (found < 0) rf_fail(RF_USAGE, "unknown command '%s'; %s", name, rf_suggest(pool, name, names));
  return commands[found];
}

static void list_options(RfPool *pool, const struct poptOption *option, RfNames *names) {
  for (; option->longName || option->arg; option++)
    if (option->longName)
      rf_add_name(pool, names, rf_text(pool, "--%s", option->longName));
    else
      list_options(pool, option->arg, names);
}

static void free_context(void *context) { poptFreeContext(context); }

static RfStatus carry_out(RfPool *pool, const Command *command, int argc, const char **argv) {
  static int help;
  static const struct poptOption none[] = {POPT_TABLEEND};
  const struct poptOption table[] = {{NULL, 0, POPT_ARG_INCLUDE_TABLE,
                                      (void *)(command->options ? command->options : none), 0, NULL,
                                      NULL},
                                     {"help", 'h', POPT_ARG_NONE, &help, 0, "show this help", NULL},
                                     POPT_TABLEEND};
  const struct poptOption *options = rf_pool_copy(pool, table, sizeof table);
  argv[0] = rf_text(pool, "recoflow %s", command->name);
  poptContext context = poptGetContext(NULL, argc, argv, options, POPT_CONTEXT_NO_EXEC);
  if (!context) rf_fail(RF_FAILED, "out of host memory");
  rf_pool_defer(pool, free_context, context);
  poptSetOtherOptionHelp(context, rf_text(pool, "%s [OPTIONS]", command->arguments));

  const int outcome = poptGetNextOpt(context);
  if (outcome < -1) {
    const char *option = poptBadOption(context, 0);
    RfNames names = {0};
    list_options(pool, options, &names);
    rf_fail(RF_USAGE, "%s: %s; %s", option, poptStrerror(outcome),
            outcome == POPT_ERROR_BADOPT ? rf_suggest(pool, option, names)
                                         : rf_text(pool, "see `%s --help`", argv[0]));
  }
  if (help) {
    printf("%s\n\n", command->summary);
    poptPrintHelp(context, stdout, 0);
    if (command->examples) printf("\nExamples:\n%s", command->examples);
    return RF_OK;
  }
  RfNames arguments = {0};
  for (const char *argument; (argument = poptGetArg(context));)
    rf_add_name(pool, &arguments, argument);
  if (arguments.count < command->min_arguments || arguments.count > command->max_arguments)
    rf_fail(RF_USAGE, "usage: %s %s [OPTIONS]; see `%s --help`", argv[0], command->arguments,
            argv[0]);
  return command->main(pool, arguments);
}

static void dispatch(void *context) {
  Invocation *call = context;
  call->pool = rf_pool_new(NULL);
  const char *first = call->argc > 1 ? call->argv[1] : NULL;
  if (!first) {
    print_overview(stderr);
    call->status = RF_USAGE;
  } else if (rf_same_text(first, "help") && call->argc > 2) {
    const Command *command = find_command(call->pool, call->argv[2]);
    call->argv[2] = "--help";
    carry_out(call->pool, command, 2, call->argv + 1);
  } else if (rf_has_word("--help -h help", first)) {
    print_overview(stdout);
  } else if (rf_same_text(first, "--version")) {
    puts("recoflow " RECOFLOW_VERSION);
  } else {
    const Command *command = find_command(call->pool, first);
    call->status = carry_out(call->pool, command, call->argc - 1, call->argv + 1);
  }
  finish_output(stdout, NULL);
}

// Started with a standard stream closed, we would open a database under its number and print into
// it.
static void occupy_closed_streams(void) {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
    if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != stream) exit(RF_FAILED);
}

static void print_message(void *user, RfLevel level, const char *message) {
  (void)user;
  fprintf(stderr, "recoflow: %s%s\n", level == RF_WARNING ? "warning: " : "", message);
}

int main(int argc, const char **argv) {
  occupy_closed_streams();
  use_log((Log){print_message, NULL});
  Invocation call = {.argc = argc, .argv = argv};
  RfFailure failure;
  if (!rf_attempt(dispatch, &call, &failure)) {
    notice("%s", failure.message);
    call.status = failure.status == RF_USAGE ? RF_USAGE : RF_FAILED;
  }
  rf_pool_free(call.pool);
  return (int)call.status;
}
