// A program that has events of its own, and reconstructs them with librecoflow. It is C and C++:
//
//   cc *.c $(pkg-config --cflags --libs recoflow) -o host
//   recoflow export cms-pixel --simulate 10 -o events
//   ./host cms-pixel events/hits.csv geometry events/geometry
#include "loop.h"

static void print_message(void *user, RfLevel level, const char *message) {
  fprintf((FILE *)user, "host: %s%s\n", level == RF_WARNING ? "warning: " : "", message);
}

int main(int argc, char **argv) {
  if (argc < 3 || argc % 2 == 0) {
    fputs("usage: host PIPELINE TABLE.csv [OPTION VALUE]...\n", stderr);
    return RF_USAGE;
  }
  Events *events = read_events(argv[2]);
  RfContext *context = NULL;
  RfPipeline *pipeline = NULL;
  RfRun *run = NULL;

  RfStatus status = rf_context_new(&context);
  if (status == RF_OK) rf_context_log(context, print_message, stderr);
  if (status == RF_OK) status = rf_pipeline_open(context, argv[1], NULL, &pipeline);
  if (status == RF_OK) status = rf_run_new(pipeline, &run);
  for (int i = 3; i < argc && status == RF_OK; i += 2)
    status = rf_run_set(run, argv[i], argv[i + 1]);
  if (status == RF_OK) status = push_and_pull(run, events, stdout);
  if (status != RF_OK) fprintf(stderr, "host: %s\n", rf_error());

  rf_run_free(run);
  rf_pipeline_free(pipeline);
  rf_context_free(context);
  free_events(events);
  return (int)status;
}
