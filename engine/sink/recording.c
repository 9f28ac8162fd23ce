#include "engine/sink/recording.h"

#include <stdlib.h>

#include "engine/base/order.h"
#include "engine/base/system.h"
#include "engine/sink/description.h"
#include "engine/sink/empty_nodes.h"
#include "engine/store/counts.h"

struct Recorder {
  Sink sink;
  RfPool *pool;
  const Recording *recording;
  RunWriter *writer;
  RfPool *working; // record_run()'s job
  RunOutcome outcome;
  double began; // 0 unless the run is being written
  double read_ms, compute_ms, write_ms, lanes_write_ms;
  size_t peak_bytes;
  bool *has_rows; // by node, in any event
  int n_hashes_stored, n_warnings_stored;
};

static void store_hashes(Recorder *recorder, bool wait) {
  const Session *session = recorder->recording->session;
  for (; recorder->n_hashes_stored < session->feeds->n_files; recorder->n_hashes_stored++) {
    const InputFile *file = &session->feeds->files[recorder->n_hashes_stored];
    const Hash *hash = input_hash(session->hashes, recorder->n_hashes_stored, wait);
    if (!hash) return;
    run_writer_add_input(recorder->writer, file->path, file->rows, hash);
  }
}

static void store_warnings(Recorder *recorder) {
  const Warnings *warnings = recorder->recording->graph->warnings;
  while (recorder->n_warnings_stored < warnings->count) {
    const Warning *given = &warnings->items[recorder->n_warnings_stored++];
    run_writer_add_warning(recorder->writer, given->node, given->message);
  }
}

static void check_nodes(Recorder *recorder) {
  const Graph *graph = recorder->recording->graph;
  const RunOutcome *outcome = &recorder->outcome;
  const char *counts =
      count_summands(recorder->pool, rf_text(recorder->pool, "%lld", (long long)outcome->run));
  for (int n = 0; n < graph->n_nodes && outcome->n_resumed; n++)
    recorder->has_rows[n] =
        recorder->has_rows[n] ||
        db_integer(run_writer_database(recorder->writer),
                   "SELECT 1 FROM %s WHERE node = %Q AND name = 'rows' AND value", counts,
                   graph->nodes[n]->name);
  if (outcome->n_events > outcome->n_failed)
    warn_of_empty_nodes(recorder->pool, graph, recorder->has_rows);
}

static void write_files(void *files, Batch *batch, int thread) {
  const double start = seconds_now();
  batch->written = write_blocks(batch->pool, files, &batch->record);
  *APPEND(batch->pool, batch->record.spans, batch->record.n_spans) =
      span_since(batch, "write", thread, start);
}

BatchHook recorder_hook(Recorder *recorder) {
  const bool is_writing = recorder && !recorder->outcome.was_finished;
  FileSets *files = is_writing ? run_writer_files(recorder->writer) : NULL;
  return (BatchHook){files ? write_files : NULL, files};
}

static void write_batch(Sink *sink, Batch *batch) {
  Recorder *recorder = (Recorder *)sink;
  const double start = seconds_now();
  store_warnings(recorder);
  if (batch->written)
    run_writer_add_written(recorder->writer, &batch->record, batch->written);
  else
    run_writer_add_batch(recorder->writer, &batch->record);
  store_hashes(recorder, false);
  Span span = span_since(batch, "write", -1, start);
  run_writer_add_batch(
      recorder->writer,
      &(BatchRecord){.number = batch->record.number, .n_spans = 1, .spans = &span});
  recorder->write_ms += 1e3 * (seconds_now() - start);
  for (int i = 0; batch->written && i < batch->record.n_spans; i++)
    if (rf_same_text(batch->record.spans[i].node, "write"))
      recorder->lanes_write_ms += batch->record.spans[i].duration_ms;
  for (int b = 0; b < batch->graph->n_branches; b++) {
    const BranchResult *result = &batch->branches[b];
    recorder->read_ms += result->read_ms;
    recorder->compute_ms += result->compute_ms;
    if (result->peak_bytes > recorder->peak_bytes) recorder->peak_bytes = result->peak_bytes;
  }
  note_rows(batch->graph, &batch->record, recorder->has_rows);
  recorder->outcome.n_events += batch->record.n_events;
  for (int e = 0; e < batch->record.n_events; e++)
    recorder->outcome.n_failed += batch->record.events[e].failure != NULL;
}

static void commit_meanwhile(Sink *sink) { run_writer_commit(((Recorder *)sink)->writer); }

Recorder *recorder_new(RfPool *pool, const Recording *recording) {
  Session *session = recording->session;
  session->hashes = start_hashing(session->pool, session->feeds, session->hashes);
  Recorder *recorder = NEW(pool, Recorder, 1);
  *recorder = (Recorder){{write_batch, commit_meanwhile},
                         pool,
                         recording,
                         .writer = recording->writer,
                         .has_rows = NEW(pool, bool, recording->graph->n_nodes)};
  return recorder;
}

Sink *recorder_sink(Recorder *recorder) { return &recorder->sink; }

// Waits for the hashes of the files that this run opens.
static Listing hashed_listing(RfPool *pool, const Session *session) {
  const Feeds *feeds = session->feeds;
  Listing listing = feeds->listing;
  listing.files = rf_pool_copy(pool, listing.files, (size_t)listing.count * sizeof *listing.files);
  for (int i = 0; i < feeds->n_files; i++) {
    const char *digits = hash_text(pool, *input_hash(session->hashes, i, true));
    for (ListedFile *file = listing.files; file < listing.files + listing.count; file++)
      if (rf_same_text(file->path, feeds->files[i].path)) file->hash = digits;
  }
  return listing;
}

static EventList resume_run(Recorder *recorder, RunRecord *run) {
  RunOutcome *outcome = &recorder->outcome;
  const EventList all = recorder->recording->events;
  int64_t *numbers = NEW(recorder->pool, int64_t, all.count);
  for (int64_t i = 0; i < all.count; i++) numbers[i] = all.items[i].number;
  qsort(numbers, (size_t)all.count, sizeof *numbers, by_int64);
  const Wanted wanted = {run, all.count, numbers, recorder->recording->resumes_among};
  if (!may_resume(recorder->pool, run_writer_database(recorder->writer), &wanted)) return all;

  run->listing = hashed_listing(recorder->pool, recorder->recording->session);
  const int64_t *stored;
  outcome->run = run_writer_resume(recorder->writer, &wanted, &stored, &outcome->n_resumed,
                                   &outcome->was_finished);
  // This fails if a file that was never hashed has another number of rows.
  if (outcome->run && !outcome->was_finished) store_hashes(recorder, true);
  run_writer_commit(recorder->writer);
  if (!outcome->run || outcome->was_finished) return all;

  EventList left = {0, NEW(recorder->pool, Event, all.count)};
  for (int64_t i = 0; i < all.count; i++)
    if (!outcome->n_resumed || !bsearch(&all.items[i].number, stored, (size_t)outcome->n_resumed,
                                        sizeof *stored, by_int64))
      left.items[left.count++] = all.items[i];
  return left;
}

EventList recorder_begin(Recorder *recorder) {
  const Recording *recording = recorder->recording;
  RunOutcome *outcome = &recorder->outcome;
  RunRecord *run = describe_run(recorder->pool, recording->graph, recording->options);
  run->listing = recording->session->feeds->listing;
  const EventList events =
      recording->options->resume ? resume_run(recorder, run) : recording->events;
  if (outcome->was_finished) return (EventList){0};
  // From here on the run is in the database, so the caller should cancel rather than quit.
  if (recording->shows_progress && events.count)
    report_progress(recording->session->caller, "events", 0, events.count);
  if (!outcome->run) {
    outcome->run = run_writer_begin(recorder->writer, run);
    if (recording->on_new_run) recording->on_new_run(recording->context, outcome->run);
    // Even in a group, so that a kill leaves no files of a run that the database lacks.
    if (run_writer_files(recorder->writer)) run_writer_commit(recorder->writer);
  }
  recorder->began = seconds_now();
  const Feeds *feeds = recording->session->feeds;
  for (int i = recorder->n_hashes_stored; i < feeds->n_files; i++)
    run_writer_add_input(recorder->writer, feeds->files[i].path, feeds->files[i].rows, NULL);
  store_warnings(recorder);
  return events;
}

RunOutcome recorder_end(Recorder *recorder, bool complete) {
  RunOutcome *outcome = &recorder->outcome;
  if (outcome->was_finished) return *outcome;
  store_hashes(recorder, complete);
  if (complete) check_nodes(recorder);
  store_warnings(recorder);
  run_writer_add_figure(recorder->writer, "peak_memory", (double)recorder->peak_bytes, "bytes");
  // The disk may be far behind the lanes, and the rate is to include the wait.
  if (run_writer_files(recorder->writer)) run_writer_commit(recorder->writer);
  outcome->wall_s = seconds_now() - recorder->began;
  outcome->output_hash =
      run_writer_end(recorder->writer, (RunEnd){.status = complete ? "done" : "interrupted",
                                                .wall_s = outcome->wall_s});
  recorder->began = 0;
  outcome->status = !complete ? RF_FAILED : outcome->n_failed ? RF_FAILED_EVENTS : RF_OK;
  const double lanes_ms =
      recorder->read_ms + recorder->compute_ms + recorder->lanes_write_ms + 1e-9;
  outcome->read_share = recorder->read_ms / lanes_ms;
  outcome->write_share =
      fmax(1e-3 * recorder->write_ms / outcome->wall_s, recorder->lanes_write_ms / lanes_ms);
  return *outcome;
}

typedef struct {
  RunWriter *writer;
  RunEnd end;
} Ending;

static void end_run(void *context) {
  const Ending *ending = context;
  run_writer_end(ending->writer, ending->end);
}

void recorder_abandon(Recorder *recorder, const char *cause) {
  if (recorder->began == 0) return;
  Ending ending = {
      recorder->writer,
      {.status = "failed", .message = cause, .wall_s = seconds_now() - recorder->began}};
  recorder->began = 0;
  RfFailure second; // a full disk cannot take the news either, and the first cause matters
  rf_attempt(end_run, &ending, &second);
}

static void record_events(void *context) {
  Recorder *recorder = context;
  const Recording *recording = recorder->recording;
  const EventList events = recorder_begin(recorder);
  Job *job = job_start(recorder->working, recording->session,
                       (JobPlan){.graph = recording->graph,
                                 .batch_size = choose_batch_size(
                                     recording->graph, recording->session->machine, events.count),
                                 .batches = {.cutflow = recording->options->cutflow,
                                             .timed = true,
                                             .hashed = true,
                                             .for_database = recorder_hook(recorder)},
                                 .reports_progress = recording->shows_progress});
  job_add(job, events, events.count == recording->events.count ? recording->loaded : NULL);
  while (deliver_batch(job, 1, &(Sink *){&recorder->sink})) continue;
  const bool complete = job_is_done(job);
  rf_pool_clear(recorder->working);
  recorder_end(recorder, complete);
}

RunOutcome record_run(RfPool *pool, const Recording *recording) {
  Recorder *recorder = recorder_new(pool, recording);
  recorder->working = rf_pool_new(pool);
  RfFailure failure;
  if (rf_attempt(record_events, recorder, &failure)) return recorder->outcome;
  rf_pool_clear(recorder->working);
  recorder_abandon(recorder, failure.message);
  rf_fail_again(&failure);
}
