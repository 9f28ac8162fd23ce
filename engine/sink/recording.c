#include "engine/sink/recording.h"

#include <stdlib.h>
#include <unistd.h>

#include "engine/base/system.h"
#include "engine/sink/input_hashes.h"

typedef struct {
  RfPool *pool;
  const Recording *recording;
  RunWriter *writer;
  EventList events; // those still to do
  RunOutcome outcome;
  double began, last_drawn;
  double read_ms, compute_ms, write_ms;
  size_t peak_bytes;
  int n_hashes_stored;
  bool complete;
} Recorder;

static void store_hashes(Recorder *recorder, bool wait) {
  const Session *session = recorder->recording->session;
  for (; recorder->n_hashes_stored < session->feeds->n_files; recorder->n_hashes_stored++) {
    const InputFile *file = &session->feeds->files[recorder->n_hashes_stored];
    const Hash *hash = input_hash(session->hashes, recorder->n_hashes_stored, wait);
    if (!hash) return;
    run_writer_add_input(recorder->writer, file->path, file->rows, hash);
  }
}

static void draw_progress(Recorder *recorder) {
  enum { WIDTH = 30 };
  const double now = seconds_now();
  if (!recorder->recording->shows_progress || now < recorder->last_drawn + 0.1 || !isatty(2))
    return;
  recorder->last_drawn = now;
  const double done = (double)recorder->outcome.n_events, all = (double)recorder->events.count;
  const double rate = done / (now - recorder->began);
  char bar[WIDTH + 1] = "";
  for (int i = 0; i < WIDTH; i++) bar[i] = i < WIDTH * done / all ? '#' : '-';
  fprintf(stderr, "\r[%s] %.0f/%.0f events, %.0f/s, %.0f s left\033[K", bar, done, all, rate,
          (all - done) / rate);
}

static bool write_batch(void *context, Batch *batch) {
  Recorder *recorder = context;
  const double start = seconds_now();
  run_writer_add_batch(recorder->writer, &batch->record);
  store_hashes(recorder, false);
  Span span = {"write", -1, 1e3 * (start - batch->began), 1e3 * (seconds_now() - start)};
  run_writer_add_batch(
      recorder->writer,
      &(BatchRecord){.number = batch->record.number, .n_spans = 1, .spans = &span});
  recorder->write_ms += 1e3 * (seconds_now() - start);
  for (int b = 0; b < batch->graph->n_branches; b++) {
    const BranchResult *result = &batch->branches[b];
    recorder->read_ms += result->read_ms;
    recorder->compute_ms += result->compute_ms;
    if (result->peak_bytes > recorder->peak_bytes) recorder->peak_bytes = result->peak_bytes;
  }
  recorder->outcome.n_events += batch->record.n_events;
  for (int e = 0; e < batch->record.n_events; e++)
    recorder->outcome.n_failed += batch->record.events[e].failure != NULL;
  draw_progress(recorder);
  return true;
}

static void commit_meanwhile(void *context) { run_writer_commit(((Recorder *)context)->writer); }

static void process_events(void *context) {
  Recorder *recorder = context;
  const Recording *recording = recorder->recording;
  const Feeds *feeds = recording->session->feeds;
  Machine *machine = recording->session->machine;
  for (int i = recorder->n_hashes_stored; i < feeds->n_files; i++)
    run_writer_add_input(recorder->writer, feeds->files[i].path, feeds->files[i].rows, NULL);
  recorder->complete = run_job(
      &(Job){.graph = recording->graph,
             .machine = machine,
             .events = recorder->events,
             .batch_size = choose_batch_size(recording->graph, machine, recorder->events.count),
             .cutflow = recording->options->cutflow,
             .timed = true,
             .hashed = true,
             .loaded = recording->loaded,
             .deliver = write_batch,
             .idle = commit_meanwhile,
             .context = recorder});
  store_hashes(recorder, recorder->complete);
  run_writer_add_figure(recorder->writer, "peak_memory", (double)recorder->peak_bytes, "bytes");
}

static int by_value(const void *a, const void *b) {
  const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
  return (first > second) - (first < second);
}

static void resume_run(Recorder *recorder, const RunRecord *run) {
  RunOutcome *outcome = &recorder->outcome;
  const int64_t *stored;
  outcome->run = run_writer_resume(recorder->writer, run, &stored, &outcome->n_resumed,
                                   &outcome->was_finished);
  if (!outcome->run || outcome->was_finished) return;
  store_hashes(recorder, true); // which fails if an input has changed
  const EventList all = recorder->events;
  recorder->events = (EventList){0, NEW(recorder->pool, Event, all.count)};
  for (int64_t i = 0; i < all.count; i++)
    if (!outcome->n_resumed || !bsearch(&all.items[i].number, stored, (size_t)outcome->n_resumed,
                                        sizeof *stored, by_value))
      recorder->events.items[recorder->events.count++] = all.items[i];
}

typedef struct {
  Recorder *recorder;
  RunEnd end;
} Ending;

static void end_run(void *context) {
  const Ending *ending = context;
  ending->recorder->outcome.output_hash = run_writer_end(ending->recorder->writer, ending->end);
}

RunOutcome record_run(RfPool *pool, const Recording *recording) {
  Session *session = recording->session;
  if (!session->hashes) session->hashes = start_hashing(session->pool, session->feeds);
  Recorder recorder = {.pool = pool,
                       .recording = recording,
                       .writer = recording->writer,
                       .events = recording->events};
  RunOutcome *outcome = &recorder.outcome;
  const RunRecord *run = describe_run(pool, recording->graph, recording->options);
  if (recording->options->resume) resume_run(&recorder, run);
  if (outcome->was_finished) return *outcome;
  catch_interruptions();
  if (!outcome->run) outcome->run = run_writer_begin(recorder.writer, run);

  recorder.began = recorder.last_drawn = seconds_now();
  RfFailure failure;
  const bool survived = rf_attempt(process_events, &recorder, &failure);
  if (recorder.last_drawn > recorder.began) fputs("\r\033[K", stderr);
  outcome->wall_s = seconds_now() - recorder.began;
  if (!survived) {
    RfFailure second; // a full disk cannot take the news either, and the first cause matters
    rf_attempt(end_run, &(Ending){&recorder, {"failed", failure.message, outcome->wall_s, 0}},
               &second);
    rf_fail(failure.status, "%s", failure.message);
  }
  end_run(
      &(Ending){&recorder, {recorder.complete ? "done" : "interrupted", NULL, outcome->wall_s, 0}});
  outcome->status = !recorder.complete ? RF_FAILED : outcome->n_failed ? RF_FAILED_EVENTS : RF_OK;
  outcome->read_share = recorder.read_ms / (recorder.read_ms + recorder.compute_ms + 1e-9);
  outcome->write_share = 1e-3 * recorder.write_ms / outcome->wall_s;
  return *outcome;
}
