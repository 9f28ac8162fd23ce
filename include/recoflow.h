// recoflow as a library: pipelines on files or on the caller's own batches, and the commands.
// docs/library.md has examples. Link with `pkg-config --cflags --libs recoflow`.
//
// No call prints, exits or installs a signal handler, and each leaves the thread's locale,
// floating-point mode and CUDA device as it found them. A handle must outlive those made from it,
// and is used by one thread at a time; but once its plug-ins and callbacks are set a context may be
// shared, and so may a pipeline. Each _free takes NULL.
#ifndef RECOFLOW_H
#define RECOFLOW_H

#include <stdint.h>

#include "recoflow/arrow.h"

#ifdef __cplusplus
extern "C" {
#endif

// What a call came to. The first four are the command line's exit statuses.
typedef enum {
  RF_OK,            // done
  RF_FAILED,        // the run or the machine failed, or it was cancelled
  RF_USAGE,         // wrong usage, configuration or input
  RF_FAILED_EVENTS, // finished, but not every event could be processed
  RF_AGAIN,         // a push must wait for a pull, or a pull for a push
  RF_END,           // there is nothing more to pull or to read
} RfStatus;

// The library's version, such as "0.2.0".
const char *rf_version(void);
// The message of this thread's latest call that returned a status; "" if it had none.
const char *rf_error(void);

// ---- Contexts: the modules, and where messages go ----

// Holds the modules, the file formats and the callbacks that pipelines and commands use.
typedef struct RfContext RfContext;

// Makes a context with the built-in modules.
RfStatus rf_context_new(RfContext **context);
// Frees it, after all that was made from it.
void rf_context_free(RfContext *context);

// Adds a plug-in's modules. This is the only way in which code is ever loaded.
RfStatus rf_context_load(RfContext *context, const char *plugin_path);

// A note only informs; a warning tells of something that may be a mistake.
typedef enum { RF_NOTE, RF_WARNING } RfLevel;

// Receives the messages that stop nothing, on any thread. Without a callback they are dropped.
typedef void RfLog(void *user, RfLevel level, const char *message);
// Sets that callback. `user` is passed on to it, as it is to every callback.
void rf_context_log(RfContext *context, RfLog *log, void *user);

// Called on the caller's thread while a long call goes on. `what` names what is counted, such as
// "events"; it is NULL once that work is over. The callback may cancel, but make no other call.
typedef void RfProgress(void *user, const char *what, int64_t done, int64_t total);
// Sets that callback.
void rf_context_progress(RfContext *context, RfProgress *progress, void *user);

// Opens a table of a file, and returns 0 if the file has none of that name. NULL for `table` asks
// for the file's only table, whatever its name. The stream gives struct arrays with the `columns`,
// a list that ends with NULL; without the list only the names in its schema are used. A column
// holds numbers, or a list of them for each event. The name of one that only lies beside the table,
// such as a tree's other branches, begins with '/'. The stream's errors are the user's messages. It
// is called on any thread, on several at once, and in the C locale.
typedef int RfReader(void *user, const char *path, const char *table, const char *const *columns,
                     struct ArrowArrayStream *stream);
// Lets every run and command read the files whose names have this ending, such as ".parquet".
RfStatus rf_context_reader(RfContext *context, const char *ending, RfReader *reader, void *user);

// Adds rows, a struct array that is valid during the call only, to a table of a file that was empty
// at first. NULL for `rows` ends the table, and another may follow. Returns NULL, or why it failed.
typedef const char *RfWriter(void *user, const char *path, const char *table,
                             struct ArrowSchema *schema, struct ArrowArray *rows);
// Lets `export` write the files whose names have this ending.
RfStatus rf_context_writer(RfContext *context, const char *ending, RfWriter *writer, void *user);

// ---- Pipelines: checked YAML ----

// A graph of modules with all their parameters. It may serve any number of runs.
typedef struct RfPipeline RfPipeline;

// Reads and checks a named pipeline or a YAML file. `settings` is NULL, or a list of
// NODE.PARAM=VALUE, as --set takes them, that ends with NULL.
RfStatus rf_pipeline_open(RfContext *context, const char *name_or_path, const char *const *settings,
                          RfPipeline **pipeline);
// Frees it, after its runs.
void rf_pipeline_free(RfPipeline *pipeline);

// ---- Runs: a pipeline at work ----

// A pipeline with its options, its input, and the threads and memory that work on it.
typedef struct RfRun RfRun;
// What a run or a command found: named tables, and perhaps a document.
typedef struct RfResult RfResult;

// Makes a run, which starts with its first push or pull, rf_run_start() or rf_run_all().
RfStatus rf_run_new(RfPipeline *pipeline, RfRun **run);
// Frees it. A recorded run that has not ended is marked as interrupted. Pulled batches stay valid.
void rf_run_free(RfRun *run);

// Sets an option of `recoflow run` by its long name, before the first event: "backend", "cpu". A
// switch takes NULL. Without "output" nothing is recorded.
RfStatus rf_run_set(RfRun *run, const char *option, const char *value);

// Gives a geometry or conditions table, before the first event: a struct array with a child for
// each column. It is for one source node, or for all if `source` is NULL, and hides a file of its
// name. With RF_OK the run has taken the array over; the schema always stays the caller's.
RfStatus rf_run_geometry(RfRun *run, const char *source, const char *table,
                         const struct ArrowSchema *schema, struct ArrowArray *array);

// The same for a table of events, with the columns that its file would have: a row for each hit, or
// a row for each event with lists. Together such tables are a data set in place of "input".
RfStatus rf_run_input(RfRun *run, const char *source, const char *table,
                      const struct ArrowSchema *schema, struct ArrowArray *array);

// Hands over a batch: a struct array with a row for each event, an integer `event`, and each table
// as a list of structs. NULL for `events` says that no more will come. Ownership is as for
// rf_run_geometry(). RF_AGAIN asks for a pull first. A refused batch leaves the run as it was.
// Columns may lie on a GPU, here and in all tables; docs/library.md says when they must be ready.
RfStatus rf_run_push(RfRun *run, const struct ArrowSchema *schema, struct ArrowDeviceArray *events);

// Pushes the tables of rf_run_input() as one batch, and counts its events. Unless it returns
// RF_AGAIN, the next batch starts without tables.
RfStatus rf_run_push_input(RfRun *run, int64_t *n_events);

// Says that nothing will be pushed, and starts on the events that the options or the pipeline's own
// `simulate` name. With such options, the first pull does this by itself.
RfStatus rf_run_start(RfRun *run);

// Waits for the next events, in order, of those pushed or of the options "input" or "simulate".
// They come as a struct array with `event`, `status`, `message`, `hash` and each stored table as a
// list of structs; a push may come back in several parts. The caller releases the array, and the
// schema unless that is NULL. RF_AGAIN asks for a push first, and RF_END follows the last event.
// With the switch "on-gpu" the tables' columns stay on the GPU.
RfStatus rf_run_pull(RfRun *run, struct ArrowSchema *schema, struct ArrowDeviceArray *events);

// Takes all remaining events from the input to the output, as `recoflow run` does.
RfStatus rf_run_all(RfRun *run);

// Ends the run after the batches under way, with RF_FAILED. Any thread or signal handler may call.
void rf_run_cancel(RfRun *run);

// What a recorded run found, once it has ended; otherwise NULL. It goes with the run.
RfResult *rf_run_result(RfRun *run);

// ---- Records: what was pulled, for a database later on ----

// Pulled events with their counts and timings, kept in memory.
typedef struct RfRecord RfRecord;
// A database in memory.
typedef struct RfDatabase RfDatabase;

// The events since the last record of a run with the switch "keep". It may outlive every handle.
RfStatus rf_run_record(RfRun *run, RfRecord **record);
// Appends it to a database as a run, and gives its number. `storage` is as that option.
RfStatus rf_record_save(const RfRecord *record, const char *database, const char *storage,
                        int64_t *run);
// Frees it, whether or not it was saved.
void rf_record_free(RfRecord *record);

// Makes an empty one.
RfStatus rf_database_new(RfDatabase **database);
// Its name, which serves wherever a database's path does, for one writer at a time.
const char *rf_database_name(const RfDatabase *database);
// Frees it with all its runs.
void rf_database_free(RfDatabase *database);

// ---- Commands and results ----

// Where commands record their runs, unless "output" says otherwise.
#define RF_DEFAULT_DATABASE "results/runs.db"

// A command of the command line, with its arguments and options.
typedef struct RfCommand RfCommand;
// A place in one table of a result. It goes with the result.
typedef struct RfCursor RfCursor;

// Makes any command of the command line but `run`, such as "scan", "diff" or "query".
RfStatus rf_command_new(RfContext *context, const char *name, RfCommand **command);
// Frees it with its result.
void rf_command_free(RfCommand *command);

// Sets an option by its long name, or the next positional argument if `option` is NULL. A switch
// takes NULL. Values are checked when the command is executed.
RfStatus rf_command_set(RfCommand *command, const char *option, const char *value);

// As rf_run_geometry(), for a command that runs events.
RfStatus rf_command_geometry(RfCommand *command, const char *source, const char *table,
                             const struct ArrowSchema *schema, struct ArrowArray *array);
// As rf_run_input(), for a command that runs events.
RfStatus rf_command_input(RfCommand *command, const char *source, const char *table,
                          const struct ArrowSchema *schema, struct ArrowArray *array);

// Does the work, once. The status is the command line's, and rf_error() has its closing message.
RfStatus rf_command_execute(RfCommand *command);

// Ends a query, or a command that runs events after the batches under way. Any thread or signal
// handler may call.
void rf_command_cancel(RfCommand *command);

// What the command found, whatever its status; NULL until it is executed. It goes with the command.
RfResult *rf_command_result(RfCommand *command);

// The result's document, such as YAML; NULL if it has none.
const char *rf_result_text(const RfResult *result);
// Puts the cursor of a table, counted from 0, before its first row. NULL if there is no such table.
RfCursor *rf_result_at(RfResult *result, int position);
// The same for the table of this name.
RfCursor *rf_result_find(RfResult *result, const char *name);

// The name of the cursor's table.
const char *rf_cursor_table(const RfCursor *cursor);
// Its number of columns.
int rf_cursor_width(const RfCursor *cursor);
// The name of a column, counted from 0.
const char *rf_cursor_name(const RfCursor *cursor, int column);
// The number of the column of this name, or -1 if there is none.
int rf_cursor_find(const RfCursor *cursor, const char *name);

// Moves to the next row; RF_END follows the last.
RfStatus rf_cursor_next(RfCursor *cursor);

// What a value is. As in SQLite, that may differ from row to row.
typedef enum { RF_NULL, RF_INTEGER, RF_REAL, RF_TEXT, RF_BYTES } RfKind;

// The kind of a value of the current row. A column that does not exist reads as a missing value.
RfKind rf_cursor_kind(const RfCursor *cursor, int column);
// The value as an integer; 0 if it is missing.
int64_t rf_cursor_integer(const RfCursor *cursor, int column);
// The value as a double; NaN if it is missing.
double rf_cursor_real(const RfCursor *cursor, int column);
// Text or bytes, valid until the next row, and otherwise NULL. `size` may be NULL.
const char *rf_cursor_text(const RfCursor *cursor, int column, int64_t *size);

// Moves over up to `capacity` rows, and writes each value's RfKind, and its eight bytes as an
// int64_t or a double, row by row. It stops on a row with text or bytes. RF_END may come with rows.
RfStatus rf_cursor_read(RfCursor *cursor, int64_t capacity, uint8_t *kinds, void *values,
                        int64_t *n_rows);

#ifdef __cplusplus
}
#endif

#endif
