// A host with habits of its own: a decimal comma, a SIGINT handler, an odd floating-point mode and
// two threads. Each thread cancels one run and has a batch refused before it does its real work.
//
// Usage: demanding_host PIPELINE TABLE.csv GEOMETRY RESULTS, and the same again for the other
// thread
#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "examples/host/loop.h"

#define EXPECT(condition) expect(condition, __LINE__, #condition)

static void expect(int holds, int line, const char *condition) {
  if (holds) return;
  fprintf(stderr, "line %d: %s does not hold; %s\n", line, condition, rf_error());
  exit(EXIT_FAILURE);
}

typedef struct {
  RfContext *context;
  const char *pipeline, *geometry, *results;
  Events *events;
} Task;

static volatile sig_atomic_t n_signals;
static void count_signal(int number) { n_signals += number == SIGINT; }

static void expect_own_habits(void) {
  char digits[8];
  snprintf(digits, sizeof digits, "%.1f", 0.5);
  EXPECT(strcmp(digits, "0,5") == 0);
  EXPECT(fegetround() == FE_TOWARDZERO);
  struct sigaction action;
  EXPECT(sigaction(SIGINT, NULL, &action) == 0 && action.sa_handler == count_signal);
  EXPECT(sigaction(SIGTERM, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
}

static RfRun *new_run(RfPipeline *pipeline, const Task *task) {
  RfRun *run;
  EXPECT(rf_run_new(pipeline, &run) == RF_OK);
  EXPECT(rf_run_set(run, "geometry", task->geometry) == RF_OK);
  EXPECT(rf_run_set(run, "output", "shared.db") == RF_OK);
  return run;
}

static RfStatus push_one(RfRun *run, const Task *task, const char *table_name) {
  struct ArrowSchema schema;
  struct ArrowDeviceArray batch;
  make_batch(task->events, 0, 1, &schema, &batch);
  schema.children[1]->name = table_name;
  const RfStatus status = rf_run_push(run, &schema, &batch);
  EXPECT((batch.array.release == NULL) == (status == RF_OK));
  if (batch.array.release) batch.array.release(&batch.array);
  schema.release(&schema);
  return status;
}

static void *work(void *context) {
  const Task *task = context;
  RfPipeline *pipeline;
  EXPECT(rf_pipeline_open(task->context, task->pipeline, NULL, &pipeline) == RF_OK);

  RfRun *run = new_run(pipeline, task);
  EXPECT(push_one(run, task, task->events->table) == RF_OK);
  rf_run_cancel(run);
  EXPECT(push_one(run, task, task->events->table) == RF_FAILED);
  EXPECT(strcmp(rf_error(), "interrupted") == 0);
  rf_run_free(run);

  run = new_run(pipeline, task);
  EXPECT(push_one(run, task, "other") == RF_USAGE);
  EXPECT(strstr(rf_error(), task->events->table) != NULL);
  expect_own_habits();
  FILE *results = fopen(task->results, "w");
  EXPECT(results != NULL);
  EXPECT(push_and_pull(run, task->events, results) == RF_OK);
  fclose(results);
  rf_run_free(run);
  rf_pipeline_free(pipeline);
  expect_own_habits();
  return NULL;
}

int main(int argc, char **argv) {
  EXPECT(argc == 9);
  Task tasks[2];
  for (int i = 0; i < 2; i++, argv += 4)
    tasks[i] = (Task){NULL, argv[1], argv[3], argv[4], read_events(argv[2])};
  EXPECT(setlocale(LC_ALL, "") != NULL);
  EXPECT(sigaction(SIGINT, &(struct sigaction){.sa_handler = count_signal}, NULL) == 0);
  EXPECT(fesetround(FE_TOWARDZERO) == 0);
#ifdef __x86_64__
  enum { SUBNORMALS_AS_ZERO = 0x8040 }; // what -ffast-math sets for a whole program
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | SUBNORMALS_AS_ZERO);
#endif

  RfContext *context;
  EXPECT(rf_context_new(&context) == RF_OK);
  tasks[0].context = tasks[1].context = context;
  pthread_t other;
  EXPECT(pthread_create(&other, NULL, work, &tasks[1]) == 0);
  raise(SIGINT);
  work(&tasks[0]);
  raise(SIGINT);
  pthread_join(other, NULL);
  EXPECT(n_signals == 2);
#ifdef __x86_64__
  EXPECT((__builtin_ia32_stmxcsr() & SUBNORMALS_AS_ZERO) == SUBNORMALS_AS_ZERO);
#endif
  rf_context_free(context);
  for (int i = 0; i < 2; i++) free_events(tasks[i].events);
  return EXIT_SUCCESS;
}
