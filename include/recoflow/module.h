// All that a module sees of the engine. A module is one constant descriptor; a node is an instance
// of it in a graph. Any function here may rf_fail() and so not return; nothing needs freeing.
// Ports are known by their positions in the descriptor, and a view is passed as AS(View, &view)
// (recoflow/view.h). A wrong port, view or phase ends the run with a message.
#pragma once

#include "recoflow/launch.h"
#include "recoflow/param.h"
#include "recoflow/table.h"

typedef struct RfModule RfModule;

// ---- Before the first event ----

typedef struct {
  RfPool *pool; // lives as long as the run
  const void *params;
  void *state; // state_size zeroed bytes; read-only once events flow
} RfSetup;

// Refuses a parameter's value; the engine adds the file, line and node.
_Noreturn void rf_setup_reject(RfSetup *setup, const char *param, const char *format, ...)
    PRINTF_LIKE(3);

// Tells the user of something that may be a mistake; once, however many points a scan has. The
// database keeps it in `warnings`.
void rf_setup_warn(RfSetup *setup, const char *format, ...) PRINTF_LIKE(2);

// Tells that the node uses this entry of a map that `warns_unused`.
void rf_setup_use(RfSetup *setup, const char *param, const char *name);

const char *rf_setup_name(RfSetup *setup); // the node's

// The number of ports, plus the further tables of one that takes `several`.
int rf_setup_n_inputs(RfSetup *setup);
// Whether an input has all these columns of its view (NULL: whether it is there at all).
bool rf_setup_has(RfSetup *setup, int input, const char *columns);
// Asks for columns that the port lists as `on_request`. A port for any table, or without a view,
// may ask for any column, which rf_work_column() gives. The node fails if the table lacks one.
void rf_setup_need(RfSetup *setup, int input, const char *columns);
// The type of the table that is wired to a port, with the columns added so far; NULL if none is.
const RfTableType *rf_setup_input_type(RfSetup *setup, int input);
// Whether two inputs have rows of the same table, through any annotations and selections.
bool rf_setup_same_table(RfSetup *setup, int input, int other);
// prepare() only. If a column of an input is `identified`, what its values stand for, in the back
// end's memory; otherwise all zero.
RfIdentifiers rf_setup_identifiers(RfSetup *setup, int input, const char *column);
// configure() only. Adds a column to an output beside those of its view; rf_work_added_column()
// gives its memory. The size follows from the type. The texts must last as long as the setup's
// pool.
void rf_setup_add_column(RfSetup *setup, int output, RfColumn column);
// Leaves these columns out of an output (NULL: the whole table).
void rf_setup_omit(RfSetup *setup, int output, const char *columns);
// The node does not run, and has no outputs.
void rf_setup_skip(RfSetup *setup);

// configure() only, in a module that `combines_filters`. The names by which it knows the pipeline's
// filters; and the number, from 0, under which rf_work_accepted() gives the decisions of one.
RfNames rf_setup_filters(RfSetup *setup);
int rf_setup_read_filter(RfSetup *setup, const char *name);

// Typed constants carry geometry and shared settings down the graph. Their type is a struct in a
// header that both sides include, and is known by its name and size.
//
// NEW_CONSTANT gives the node's own constant of this type to fill, zeroed at first. A second call
// gives the same one, so prepare() can complete what configure() began. What a later node's
// configure() reads must be filled in configure(). It lasts, so a state may point to it.
#define NEW_CONSTANT(setup, Type) ((Type *)rf_setup_publish(setup, #Type, sizeof(Type), NULL))
// One that costs time or files: make() fills it when a later node first finds it, if one does. It
// gets the publishing node's setup, in the phase of the node that asks.
#define LAZY_CONSTANT(setup, Type, make) ((void)rf_setup_publish(setup, #Type, sizeof(Type), make))
typedef void RfMakeConstant(RfSetup *setup, void *constant);
// That of the nearest node upstream (first inputs first), never the node's own. Where there is
// none, FIND_CONSTANT gives NULL and NEED_CONSTANT refuses the pipeline.
#define FIND_CONSTANT(setup, Type) ((const Type *)rf_setup_find(setup, #Type, sizeof(Type), false))
#define NEED_CONSTANT(setup, Type) ((const Type *)rf_setup_find(setup, #Type, sizeof(Type), true))
void *rf_setup_publish(RfSetup *setup, const char *type, size_t size, RfMakeConstant *make);
const void *rf_setup_find(RfSetup *setup, const char *type, size_t size, bool required);

// prepare() only. Whether the source's events have this table with these columns (or NULL).
bool rf_setup_events_have(RfSetup *setup, const RfFileTable *table, const char *columns);
// prepare() only. Fills a view of host memory with a geometry or conditions table of the node's
// source, from files or its simulator. False if an optional table is missing.
bool rf_setup_table(RfSetup *setup, const RfFileTable *table, RfViewAt view);
// Whether one of its `identifiers` came as unsigned numbers, so that negative ones are above 2^63.
bool rf_setup_is_unsigned(RfSetup *setup, const RfFileTable *table, const char *column);
// Refuses a row of such a table (-1: all of it); the engine adds the file and the row.
_Noreturn void rf_setup_reject_row(RfSetup *setup, const RfFileTable *table, int64_t row,
                                   const char *format, ...) PRINTF_LIKE(4);
// prepare() only. A copy that kernels can read, on either back end.
const void *rf_setup_constant(RfSetup *setup, const void *host, size_t bytes);
#define CONSTANT_ARRAY(setup, array, count) \
  rf_setup_constant(setup, array, (size_t)(count) * sizeof *(array))

// For the configure() of a source that lists no tables. It then reads the table of this name, with
// the columns that its input has, and makes it its first output. Until the input is known, as in
// `recoflow check`, the table has only its key, and no node below is configured.
typedef struct {
  const char *name;
  RfNames columns; // none is all
  RfNames typed;   // those that are not to be float64,
  const RfValueType *types;
} RfTableChoice;

typedef struct {
  RfFileTable file; // unless the input has the table's key, that is its `row_column`
  RfView view;      // of all columns, for an RfTable. The output has them on demand
} RfAnyTable;

const RfAnyTable *rf_setup_any_table(RfSetup *setup, RfTableChoice choice);

// For hash tables on the host. The value may change with a release.
uint64_t rf_hash(const void *bytes, size_t size);

// The node's cutflow: for each key (one unnamed key if keys is NULL) the cuts in their order.
void rf_setup_cutflow(RfSetup *setup, int n_keys, const char *const *keys, int n_cuts,
                      const char *const *cuts);
// The same for cuts that are named in one string, separated by spaces.
void rf_setup_name_cuts(RfSetup *setup, int n_keys, const char *const *keys, const char *cuts);

// Names the values 0, 1, ... of an integer column of an output, for the database's `labels`.
void rf_setup_labels(RfSetup *setup, int output, const char *column, RfNames labels);

// A figure that is summed over events in integers, so that batches and shards add up exactly.
typedef enum {
  METRIC_RATIO, // sum / count, with a binomial error
  METRIC_MEAN,  // of values that were multiplied by `scale` and rounded
  METRIC_WIDTH, // their standard deviation
  METRIC_SUM,   // only if `exact`
  METRIC_COUNT, // a bin of a histogram
  METRIC_DIGIT, // the engine's own
} RfMetricKind;

typedef struct {
  const char *name;
  RfMetricKind kind;
  double scale; // 0 is 1
  const char *unit;
  const char *axis; // NULL for a headline figure, else the quantity of which this is one bin
  double low, high;
  bool of_all_events; // an event that `when` keeps from the node is an entry of 0
  // A headline figure of float64 values, which are summed without rounding and have no scale. It
  // takes the numbers of N_DIGITS more metrics (recoflow/tallies.h).
  bool exact;
} RfMetric;

enum { TALLY_COUNT, TALLY_SUM, TALLY_SQUARES, TALLY_SIZE };

// Returns the metric's number m, from 0; its sums are Work.tallies[m * TALLY_SIZE + ...].
int rf_setup_metric(RfSetup *setup, RfMetric metric);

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
} RfWork;

// Fills a view with an input; false, and an empty view, if an optional one is absent.
bool rf_work_input(RfWork *work, int input, RfViewAt view);
// An input's rows, for a port without a view; all zero if it is absent.
Rows rf_work_rows(RfWork *work, int input);
// A column that rf_setup_need() asked for, of the type that rf_setup_input_type() told.
const void *rf_work_column(RfWork *work, int input, const char *name);

// Scratch with a value for each event: 1 if that filter accepted it, and 0 if not or it never saw
// it.
const uint8_t *rf_work_accepted(RfWork *work, int filter);
// The same with its number, which is all that identifies it whatever the batch or shard.
const int64_t *rf_work_event_numbers(RfWork *work);

// Whether anything reads or stores an output. If so, the node must publish it.
bool rf_work_wants(RfWork *work, int output);

// Publishes a new table whose rows the view gives; the offsets must outlive the node, and may be
// NULL if every column is internal and it is not the first output. Columns that the view already
// points to are kept, the port's other columns are allocated (not zeroed), for kernels to fill.
void rf_work_output(RfWork *work, int output, RfViewAt view);
// Publishes an output that annotates an input: the view gets the input's rows, fresh memory for
// the columns that the port writes, and the input's values for its others. An output that writes
// no column needs no call.
void rf_work_annotate(RfWork *work, int output, RfViewAt view);
// Publishes an output that `selects`: its rows, and for each the input's row within the batch.
void rf_work_select(RfWork *work, int output, Rows rows, const int32_t *input_rows);
// Memory (not zeroed) for a column of rf_setup_add_column(). A new table is published first.
void *rf_work_added_column(RfWork *work, int output, const char *name);

// Memory until the node returns, or until the batch is done. It is not zeroed; 256-byte aligned.
#define SCRATCH(work, Type, count) ((Type *)rf_work_scratch(work, count, sizeof(Type)))
#define KEEP(work, Type, count) ((Type *)rf_work_keep(work, count, sizeof(Type)))
#define ZEROED(work, Type, count) ((Type *)rf_work_zeroed(work, count, sizeof(Type))) // scratch
void *rf_work_zeroed(RfWork *work, int64_t count, size_t size);
void *rf_work_scratch(RfWork *work, int64_t count, size_t size);
void *rf_work_keep(RfWork *work, int64_t count, size_t size);
void rf_work_fill(RfWork *work, void *memory, int byte, size_t bytes);

// Turns n counts (0 to INT32_MAX) into n + 1 starts, in place, without waiting. Sums saturate.
void rf_work_scan(RfWork *work, int32_t *counts, int32_t n);
// The same, then waits and returns the total. A batch whose total saturates is split.
int32_t rf_work_total(RfWork *work, int32_t *counts, int32_t n);
// Waits for the kernels so far and copies a few values to the host (about 10 microseconds).
void rf_work_read(RfWork *work, void *host, const void *memory, size_t bytes);
// A number of rows or work items as an int32_t; a batch in which it is too large is split.
int32_t rf_work_count(RfWork *work, int64_t count);
// Call before a combinatorial step, with the batch's number of candidates: the sum of a figure per
// event that is the same on both back ends. Above the pipeline's work_limit the batch is split, and
// an event that exceeds it alone fails.
void rf_work_limit(RfWork *work, int64_t candidates, const char *what);
// Whether so many are within that limit. If an upper bound is, the figure need not be read back.
bool rf_work_allows(RfWork *work, int64_t candidates);
// The limit itself, for a kernel that counts its candidates as it goes and gives up beyond it.
int64_t rf_work_allowance(RfWork *work);

// ---- Sources: from files to the back end ----

// load() runs on the host. It checks the input and may choose a lossless layout, but does none of
// the algorithm. It fills `loaded`, whose buffers then travel to the back end in one piece.
typedef struct {
  const void *params;
  const void *state;
  void *loaded; // loaded_size zeroed bytes
  int32_t n_events;
  RfPool *pool; // until load() returns
  // Before a run, load() gets its first 16 sound events once more, with this set, whatever the
  // batch size. That is the time for checks that would slow it down. Simulated events have none.
  bool inspecting;
  const Launcher
      *on; // for kernels on this load's memory, which is the host's but see rf_load_where()
  int32_t *first_bad; // INT32_MAX; such a kernel lowers it to a bad row with atomic_min_i32()
} RfLoad;

// Reads the batch's rows of a table into a view that is a member of `loaded`. Listed columns that
// the input lacks stay NULL; a missing optional table has no rows. Values are finite.
void rf_load_table(RfLoad *load, const RfFileTable *table, const char *columns, RfViewAt view);
// The same into any view, until load() returns.
void rf_load_table_aside(RfLoad *load, const RfFileTable *table, const char *columns,
                         RfViewAt view);
// One column that the input has, into memory of the load with room for its rows.
void rf_load_column(RfLoad *load, const RfFileTable *table, const char *column, void *values);
// Or only to be read, until load() returns, which may save a copy; NULL if the input lacks it.
const void *rf_load_borrow(RfLoad *load, const RfFileTable *table, const char *column, Rows rows);
// All 64 bits of one of its `identifiers`, until load() returns; `rows` are the view's.
const int64_t *rf_load_identifiers(RfLoad *load, const RfFileTable *table, const char *column,
                                   Rows rows);
// Points a pointer member of `loaded` to fresh memory (not zeroed) that travels, and returns it.
void *rf_load_buffer(RfLoad *load, void *member, int64_t count, size_t size);
// Memory (not zeroed) until load() returns. Unlike the pool's it is reused, so it may be large.
#define LOAD_SCRATCH(load, Type, count) ((Type *)rf_load_scratch(load, count, sizeof(Type)))
void *rf_load_scratch(RfLoad *load, int64_t count, size_t size);
// Whether anything reads or stores any of these columns of an output.
bool rf_load_wants(RfLoad *load, int output, const char *columns);
// As rf_setup_warn(), for doubtful events. Each `format` is told once in a run.
void rf_load_warn(RfLoad *load, const char *format, ...) PRINTF_LIKE(2);
// Refuses a row (within its event); the engine adds the file, event and row. That event fails, and
// the others are loaded again. If every event has a fault, the run stops with exit status 2.
_Noreturn void rf_load_reject(RfLoad *load, const RfFileTable *table, int32_t event, int32_t row,
                              const char *format, ...) PRINTF_LIKE(5);

// Columns that the host program has on the GPU are copied to the host for the calls above. A source
// that does its work in kernels can spare them that. This gives the load to use for a table: the
// same one, or one whose memory and kernels are the GPU's, where the host must not look.
RfLoad *rf_load_where(RfLoad *load, const RfFileTable *table);
// The events from this one on that are best taken together: all of them on the GPU, and on the host
// one, which stays in its cache. What is read aside for a part on the host lasts until the next, or
// until the part's pool is cleared.
RfLoad *rf_load_part(RfLoad *load, int32_t first_event);
// Host memory, or NULL, as the load's kernels can read it.
const void *rf_load_constant(RfLoad *load, const void *host, size_t bytes);
#define LOAD_CONSTANT(load, array, count) \
  rf_load_constant(load, array, (size_t)(count) * sizeof *(array))
// As rf_work_fill(), which returns the memory here, and rf_work_total().
void *rf_load_fill(RfLoad *load, void *memory, int byte, size_t bytes);
int32_t rf_load_total(RfLoad *load, int32_t *counts, int32_t n);
// The first bad row that kernels have found, or -1. It returns a row only on the host, so that the
// caller can say what is wrong: after a fault on the GPU, load() is called again.
int32_t rf_load_bad_row(RfLoad *load);

// A simulator makes the tables that its source would read from files.
typedef struct {
  RfPool *pool; // geometry(): as long as the run. event(): until the event is loaded
  const void *params;
  const void *source_params;
  void *state; // read-only in event(), which several threads call at once
} RfSimulation;

// Hands over a table in the simulation's pool. Every event has the same tables and columns.
void rf_simulation_put(RfSimulation *simulation, const RfFileTable *table, RfViewAt view);

typedef struct {
  const RfParam *params; // set under the node's `simulation` key, or in `shared`
  size_t params_size, state_size;
  void (*geometry)(RfSimulation *simulation);
  void (*event)(RfSimulation *simulation, uint64_t seed, int64_t number);
} RfSimulator;

typedef struct {
  const RfFileTable *const *tables; // all that it or nodes below it read; ends with NULL
  size_t loaded_size;
  void (*load)(RfLoad *load);
  const RfSimulator *simulator;
  int gpu_batch, cpu_batch; // the default numbers of events in a batch
} RfSource;

// ---- The descriptor ----

// {"tracks", TABLE_NAMED("tracks"), VIEW_OF(ConeTracks), .if_present = "vertex"}
typedef struct {
  const char *name;
  const RfTableType *type; // only its name counts. NULL takes any table that has the view's columns
  const RfView *view;      // the columns that it reads; NULL for rows only
  // The table must have the view's columns, but for these:
  const char *if_present; // NULL in the view if the table lacks them
  const char *on_request; // NULL in the view unless rf_setup_need() asks for them
  // Not wired in YAML: it is the latest table of this type on the way to the node's first input,
  // so row numbers in one always fit the other.
  bool carried;
  bool optional;
  // Only the last port. YAML may give a list, whose further tables are the inputs that follow.
  bool several;
} RfInput;

// {TABLE_NAMED("tracks"), VIEW_OF(Isolation), .annotates = true}
typedef struct {
  // Its name is the port's. A new table needs the catalogue, an annotation only the name.
  // ANY_TABLE annotates the first input that takes any.
  const RfTableType *type;
  // The columns that it writes. Those that the table lacks are added to it.
  const RfView *view;
  const char *on_demand; // those of them that are NULL unless something reads or stores them
  // If not NULL, it writes only these and those on demand, so that ports can share a view. The
  // view's other columns are as the annotated input's port has them, and NULL in a new table.
  const char *writes;
  // It has the rows and columns of the node's input of the same type, plus its own.
  bool annotates;
  // Makes the node a filter. The table has a row for each event, and this uint8_t column of it says
  // whether the event is accepted. The engine counts it as `accepted`.
  const char *decision;
  bool always_stored; // a small table that is written whatever `store` and --storage say
  // For ANY_TABLE: it has some rows of the first input, with their keys and their public columns.
  bool selects;
} RfOutput;

// Lists end with a zeroed entry. The first output is the node's main one.
struct RfModule {
  const char *name;
  const char *summary;
  const RfInput *inputs;
  const RfOutput *outputs;
  const RfParam *params;
  size_t params_size, state_size;
  const char *counters; // names, separated by spaces
  const RfSource *source;
  // It judges the reconstruction and is no part of it: `bench` and the output hash leave it out.
  bool diagnostic;
  // It has no input ports, and reads other nodes' decisions: see rf_setup_read_filter().
  bool combines_filters;
  // On a GPU it takes as long for a few events as for many, so larger batches are the default.
  bool wants_large_batches;
  // If not NULL, what to check when it is the first node with no rows in any event of a run.
  const char *if_empty;
  // Both are optional, and run upstream first. configure() has only the parameters, so `check`
  // runs it too; prepare() also has the input's columns, the geometry and the back end.
  void (*configure)(RfSetup *setup);
  void (*prepare)(RfSetup *setup);
  void (*run)(RfWork *work);
  // Optional. It runs in place of configure() while the inputs' columns are not known, to check
  // what it can of the parameters.
  void (*check)(RfSetup *setup);
};
