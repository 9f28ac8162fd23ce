#include "engine/cli/program.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "engine/cli/command.h"
#include "engine/cli/facts.h"
#include "engine/cli/print.h"
#include "engine/cli/spool.h"

typedef struct {
  RfPool *pool;
  int argc;
  const char **argv;
  Preparation *prepare;
} Program;

static void print_overview(FILE *to) {
  fputs("Usage: recoflow COMMAND [ARGUMENTS] [OPTIONS]\n\n"
        "Reconstructs collider events on a GPU or on CPUs, from graphs written in YAML.\n\n",
        to);
  for (int i = 0; commands[i]; i++)
    fprintf(to, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
  fputs("\nStart with `recoflow run demo`. `recoflow COMMAND --help` lists a command's options.\n"
        "Exit status: 0 done, 1 failed, 2 wrong usage, configuration or input, "
        "3 some events failed.\n",
        to);
}

static const Command *find_command(RfPool *pool, const char *name) {
  RfNames names = {0};
  for (int i = 0; commands[i]; i++) rf_add_name(pool, &names, commands[i]->name);
  const int found = rf_find_name(names, name);
  if (found < 0) rf_fail(RF_USAGE, "unknown command '%s'; %s", name, rf_suggest(pool, name, names));
  return commands[found];
}

// A copy of a table in which each option's `val` is 1 + its place in `names`. Numbers get somewhere
// to go, so that popt checks them.
static struct poptOption *numbered(RfPool *pool, const struct poptOption *table, RfNames *names) {
  struct poptOption *copy = NULL;
  int count = 0;
  for (; table->longName || table->argInfo; table++) {
    struct poptOption option = *table;
    if (option.longName) {
      rf_add_name(pool, names, rf_text(pool, "--%s", option.longName));
      option.val = names->count;
      if (option.argInfo == POPT_ARG_INT || option.argInfo == POPT_ARG_DOUBLE)
        option.arg = NEW(pool, double, 1);
    } else {
      option.arg = numbered(pool, option.arg, names);
    }
    *APPEND(pool, copy, count) = option;
  }
  (void)APPEND(pool, copy, count);
  return copy;
}

static void free_parser(void *parser) { poptFreeContext(parser); }

static poptContext parse(Invocation *call, int argc, const char **argv) {
  RfPool *pool = call->pool;
  const Command *command = call->command;
  static const struct poptOption none[] = {POPT_TABLEEND};
  const struct poptOption table[] = {
      OPTION_GROUP(command->options ? command->options : none, NULL),
      LIST_OPTION("plugin", 0, "load a library of modules; may be repeated", "PATH"),
      {"help", 'h', POPT_ARG_NONE, NULL, 0, "show this help", NULL},
      POPT_TABLEEND};
  RfNames names = {0};
  argv[0] = rf_text(pool, "recoflow %s", command->name);
  // With either, popt would take the options after the first argument for arguments.
  unsetenv("POSIXLY_CORRECT");
  unsetenv("POSIX_ME_HARDER");
  poptContext parser =
      poptGetContext(NULL, argc, argv, numbered(pool, table, &names), POPT_CONTEXT_NO_EXEC);
  if (!parser) rf_fail(RF_FAILED, "out of host memory");
  rf_pool_defer(pool, free_parser, parser);
  poptSetOtherOptionHelp(parser, rf_text(pool, "%s [OPTIONS]", command->arguments.usage));

  int outcome;
  while ((outcome = poptGetNextOpt(parser)) > 0) {
    char *value = poptGetOptArg(parser);
    rf_pool_defer(pool, free, value);
    *APPEND(pool, call->options, call->n_options) =
        (GivenOption){names.items[outcome - 1] + strlen("--"), value};
  }
  if (outcome < -1) {
    const char *option = poptBadOption(parser, 0);
    rf_fail(RF_USAGE, "%s: %s; %s", option, poptStrerror(outcome),
            outcome == POPT_ERROR_BADOPT ? rf_suggest(pool, option, names)
                                         : rf_text(pool, "see `%s --help`", argv[0]));
  }
  for (const char *argument; (argument = poptGetArg(parser));)
    rf_add_name(pool, &call->arguments, argument);
  return parser;
}

static void free_context(void *context) { rf_context_free(context); }

static void open_context(Invocation *call, Preparation *prepare) {
  require(rf_context_new(&call->context));
  rf_pool_defer(call->pool, free_context, call->context);
  rf_context_log(call->context, print_message, NULL);
  if (prepare) require(prepare(call->context));
  const RfNames plugins = take_option(call, "plugin");
  for (int i = 0; i < plugins.count; i++) require(rf_context_load(call->context, plugins.items[i]));
}

static void carry_out(const Program *program, const Command *command, int argc, const char **argv) {
  Invocation call = {.pool = program->pool, .command = command};
  poptContext parser = parse(&call, argc, argv);
  if (take_option(&call, "help").count) {
    printf("%s\n\n", command->summary);
    poptPrintHelp(parser, stdout, 0);
    if (command->examples) printf("\nExamples:\n%s", command->examples);
    return;
  }
  if (call.arguments.count < command->arguments.least ||
      call.arguments.count > command->arguments.most)
    rf_fail(RF_USAGE, "usage: %s %s [OPTIONS]; see `%s --help`", argv[0], command->arguments.usage,
            argv[0]);
  open_context(&call, program->prepare);
  (command->main ? command->main : execute_command)(&call);
}

static void dispatch(void *context) {
  Program *program = context;
  RfPool *pool = program->pool = rf_pool_new(NULL);
  const char **argv = program->argv, *first = program->argc > 1 ? argv[1] : NULL;
  if (!first) {
    print_overview(stderr);
    rf_fail(RF_USAGE, "%s", "");
  } else if (rf_same_text(first, "help") && program->argc > 2) {
    const Command *command = find_command(pool, argv[2]);
    argv[2] = "--help";
    carry_out(program, command, 2, argv + 1);
  } else if (rf_has_word("--help -h help", first)) {
    print_overview(stdout);
  } else if (rf_same_text(first, "--version")) {
    printf("recoflow %s\n", rf_version());
  } else {
    carry_out(program, find_command(pool, first), program->argc - 1, argv + 1);
  }
}

// With a standard stream closed, we would open a database under its number and print into it.
static void occupy_closed_streams(void) {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
    if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != stream) exit(RF_FAILED);
}

int recoflow_program(int argc, const char **argv, Preparation *prepare) {
  occupy_closed_streams();
  Program program = {.argc = argc, .argv = argv, .prepare = prepare};
  RfFailure ending = {RF_OK, ""};
  rf_attempt(dispatch, &program, &ending);
  int write_error = fflush(stdout) == 0 && !ferror(stdout) ? 0 : errno;
  rf_pool_free(program.pool);
  if (!(spool_finish() && fflush(stdout) == 0 && !ferror(stdout)) && !write_error)
    write_error = errno;
  if (*ending.message) print_message(NULL, RF_NOTE, ending.message);
  if (!write_error) return ending.status;
  fprintf(stderr, "recoflow: standard output: cannot write: %s\n", strerror(write_error));
  return RF_FAILED;
}
