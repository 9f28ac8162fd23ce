// All that a module sees of the engine. A module is one constant descriptor; a node is an instance
// of it in a graph. Any function here may fail() and so not return; nothing needs freeing.
#pragma once

#include "engine/param.h"
#include "engine/table.h"
#include "kernels/launch.h"

typedef struct Module Module;

// ---- Before the first event ----

typedef struct {
  Pool *pool; // lives as long as the run
  const void *params;
  void *state; // state_size zeroed bytes; read-only once events flow
} Setup;

// Refuses a parameter's value; the engine adds the file, line and node.
_Noreturn void setup_reject(Setup *setup, const char *param, const char *format, ...)
    PRINTF_LIKE(3);

// Tells the user of something that may be a mistake; once, however many points a scan has.
void setup_warn(Setup *setup, const char *format, ...) PRINTF_LIKE(2);

// Whether an input has all these columns (NULL: whether it is there at all).
bool setup_has(Setup *setup, int input, const char *columns);
// Reads these columns of an input as well as those that its port lists.
void setup_need(Setup *setup, int input, const char *columns);
// The type that is wired to a port that takes any.
const TableType *setup_input_type(Setup *setup, int input);
// Leaves these columns out of an output (NULL: the whole table).
void setup_omit(Setup *setup, int output, const char *columns);
// The node does not run, and has no outputs.
void setup_skip(Setup *setup);

// The nearest node of this module upstream (first inputs first), or NULL.
const Setup *setup_upstream(Setup *setup, const Module *module);

// prepare() only. Whether the source's events have this table with these columns (or NULL).
bool setup_events_have(Setup *setup, const FileTable *table, const char *columns);
// prepare() only. Fills a view of host memory with a geometry or conditions table of the node's
// source, from files or its simulator. False if an optional table is missing.
bool setup_table(Setup *setup, const FileTable *table, void *view);
// Refuses a row of such a table (-1: all of it); the engine adds the file and the row.
_Noreturn void setup_reject_row(Setup *setup, const FileTable *table, int64_t row,
                                const char *format, ...) PRINTF_LIKE(4);
// prepare() only. A copy that kernels can read, on either back end.
const void *setup_constant(Setup *setup, const void *host, size_t bytes);

// The node's cutflow: for each key (one unnamed key if keys is NULL) the cuts in their order.
void setup_cutflow(Setup *setup, int n_keys, const char *const *keys, int n_cuts,
                   const char *const *cuts);

// Names the values 0, 1, ... of an integer column of an output, for the database's `labels`.
void setup_labels(Setup *setup, int output, const char *column, Names labels);

// A figure that is summed over events in integers, so that batches and shards add up exactly.
typedef enum {
  METRIC_RATIO, // sum / count, with a binomial error
  METRIC_MEAN,  // of values that were multiplied by `scale` and rounded
  METRIC_WIDTH, // their standard deviation
} MetricKind;

typedef struct {
  const char *name;
  MetricKind kind;
  double scale; // 0 is 1
  const char *unit;
  const char *axis; // NULL for a headline figure, else the quantity of which this is one bin
  double low, high;
} Metric;

enum { TALLY_COUNT, TALLY_SUM, TALLY_SQUARES, TALLY_SIZE };

// Returns the metric's number m, from 0; its sums are Work.tallies[m * TALLY_SIZE + ...].
int setup_metric(Setup *setup, Metric metric);

// ---- For each batch ----

// Pointers to rows and sums are in the back end's memory, which only kernels touch.
typedef struct {
  const Launcher *on;
  const void *params;
  const void *state;
  const void *loaded; // a source's: what load() filled. Kernels must not change it
  int32_t n_events;
  // These start at zero.
  int64_t *counters; // [event * n_counters + counter]
  int64_t *cutflow;  // [key * (n_cuts + 1) + first cut failed, or n_cuts]; NULL when it is off
  int64_t *tallies;
} Work;

// Fills a view with an input; false, and an empty view, if an optional one is absent.
bool work_input(Work *work, int input, void *view);

// Whether anything reads or stores an output. If not, the node need not publish it.
bool work_wants(Work *work, int output);

// Publishes a new table whose rows the view gives; the offsets must outlive the node, and may be
// NULL if every column is internal and it is not the first output. Columns that the view already
// points to are kept, the port's other columns are allocated (not zeroed), for kernels to fill.
void work_output(Work *work, int output, void *view);
// Publishes an output that annotates an input: the view gets the input's rows and columns, and
// fresh memory for the port's own.
void work_annotate(Work *work, int output, void *view);

// Memory until the node returns, or until the batch is done. It is not zeroed; 256-byte aligned.
#define SCRATCH(work, Type, count) ((Type *)work_scratch(work, count, sizeof(Type)))
#define KEEP(work, Type, count) ((Type *)work_keep(work, count, sizeof(Type)))
void *work_scratch(Work *work, int64_t count, size_t size);
void *work_keep(Work *work, int64_t count, size_t size);
void work_fill(Work *work, void *memory, int byte, size_t bytes);

// Turns n counts (0 to INT32_MAX) into n + 1 starts, in place, without waiting. Sums saturate.
void work_scan(Work *work, int32_t *counts, int32_t n);
// The same, then waits and returns the total. A batch whose total saturates is split.
int32_t work_total(Work *work, int32_t *counts, int32_t n);
// Waits for the kernels so far and copies a few values to the host (about 10 microseconds).
void work_read(Work *work, void *host, const void *memory, size_t bytes);
// A number of rows or work items as an int32_t; a batch in which it is too large is split.
int32_t work_count(Work *work, int64_t count);
// Call before a combinatorial step, with the batch's number of candidates: the sum of a figure per
// event that is the same on both back ends. Above the pipeline's work_limit the batch is split, and
// an event that exceeds it alone fails.
void work_limit(Work *work, int64_t candidates, const char *what);
// Whether so many are within that limit. If an upper bound is, the figure need not be read back.
bool work_allows(Work *work, int64_t candidates);

// ---- Sources: from files to the back end ----

// load() runs on the host. It checks the input and may choose a lossless layout, but does none of
// the algorithm. It fills `loaded`, whose buffers then travel to the back end in one piece.
typedef struct {
  const void *params;
  const void *state;
  void *loaded; // loaded_size zeroed bytes
  int32_t n_events;
  Pool *pool; // until load() returns
} Load;

// Reads the batch's rows of a table into a view that is a member of `loaded`. Listed columns that
// the input lacks stay NULL; a missing optional table has no rows. Values are finite.
void load_table(Load *load, const FileTable *table, const char *columns, void *view);
// The same into any view, for the host's use only.
void load_table_aside(Load *load, const FileTable *table, const char *columns, void *view);
// Points a pointer member of `loaded` to fresh memory (not zeroed) that travels, and returns it.
void *load_buffer(Load *load, void *member, int64_t count, size_t size);
// Whether anything reads or stores any of these columns of an output.
bool load_wants(Load *load, int output, const char *columns);
// Refuses a row (within its event); the engine adds the file, event and row. Exit status 2.
_Noreturn void load_reject(Load *load, const FileTable *table, int32_t event, int32_t row,
                           const char *format, ...) PRINTF_LIKE(5);

// A simulator makes the tables that its source would read from files.
typedef struct {
  Pool *pool; // geometry(): as long as the run. event(): until the event is loaded
  const void *params;
  const void *source_params;
  void *state; // read-only in event(), which several threads call at once
} Simulation;

// Hands over a table in the simulation's pool. Every event has the same tables and columns.
void simulation_put(Simulation *simulation, const FileTable *table, const void *view);

typedef struct {
  const Param *params; // set under the node's `simulation` key, or in `shared`
  size_t params_size, state_size;
  void (*geometry)(Simulation *simulation);
  void (*event)(Simulation *simulation, uint64_t seed, int64_t number);
} Simulator;

typedef struct {
  const FileTable *const *tables; // all that it or nodes below it read; ends with NULL
  size_t loaded_size;
  void (*load)(Load *load);
  const Simulator *simulator;
  int gpu_batch, cpu_batch; // the default numbers of events in a batch
} Source;

// ---- The descriptor ----

typedef struct {
  const char *name;
  const TableType *type; // NULL takes any table, and its view is a Table
  const char *columns;   // those that it reads
  // Not wired in YAML: it is the latest table of this type on the way to the node's first input,
  // so row numbers in one always fit the other.
  bool carried;
  bool optional;
} Input;

typedef struct {
  const TableType *type; // whose name is the port's
  const char *columns;   // those that it writes
  const char *on_demand; // further columns, which are NULL unless something reads or stores them
  // It has the rows and columns of the node's input of the same type, plus its own.
  bool annotates;
  bool always_stored; // a small table that is written whatever `store` and --storage say
} Output;

// Lists end with a zeroed entry. The first output is the node's main one.
struct Module {
  const char *name;
  const char *summary;
  const Input *inputs;
  const Output *outputs;
  const Param *params;
  size_t params_size, state_size;
  const char *counters; // names, separated by spaces
  const Source *source;
  // It judges the reconstruction and is no part of it: `bench` and the output hash leave it out.
  bool diagnostic;
  // Both are optional, and run upstream first. configure() has only the parameters, so `check`
  // runs it too; prepare() also has the input's columns, the geometry and the back end.
  void (*configure)(Setup *setup);
  void (*prepare)(Setup *setup);
  void (*run)(Work *work);
};

// Every module of the program (modules/registry.c); ends with NULL.
extern const Module *const all_modules[];
