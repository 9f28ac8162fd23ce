#include "engine/run/machine.h"

#include "engine/base/allowance.h"
#include "engine/base/log.h"

enum {
  DEFAULT_STREAMS = 8,
  MOST_FEEDING_THREADS = 16, // by default; each pins memory for a batch
  FIRST_ARENA = 32 << 20,    // bytes
};

static void release_arena(Lane *lane) {
  const Backend *backend = &lane->machine->backend;
  if (lane->arena) backend->release(backend, lane->arena);
  lane->arena = NULL;
  lane->size = 0;
}

static void close_machine(void *context) {
  Machine *machine = context;
  for (int i = 0; i < machine->n_lanes; i++) {
    release_arena(&machine->lanes[i]);
    if (machine->lanes[i].stream)
      machine->backend.close_stream(&machine->backend, machine->lanes[i].stream);
  }
}

static void choose_backend(Backend *backend, const MachineOptions *options) {
  if (!rf_same_text(options->backend, "cpu")) {
    const char *obstacle = options->obstacle;
    if (!obstacle) obstacle = open_cuda_backend(backend, options->device);
    if (!obstacle) return;
    // Whoever names a second card means a GPU, and must not get a CPU run in its place.
    if (rf_same_text(options->backend, "cuda") || options->device > 0)
      rf_fail(RF_FAILED, "cannot use GPU %d: %s", options->device, obstacle);
    if (options->names_device || has_gpu_driver())
      warning("cannot use GPU 0: %s. The run is on the CPU, as with --backend cpu", obstacle);
  }
  open_cpu_backend(backend, !options->plain);
}

static void count_lanes(Machine *machine) {
  const MachineOptions *options = &machine->options;
  machine->n_lanes = machine->n_threads = options->threads ? options->threads : usable_cores();
  if (machine->backend.target != TARGET_CUDA) return;
  machine->n_lanes = options->streams ? options->streams : DEFAULT_STREAMS;
  if (!options->threads)
    machine->n_threads = options->streams ? 0 : min_i32(machine->n_threads, MOST_FEEDING_THREADS);
  machine->n_threads = max_i32(machine->n_threads, machine->n_lanes);
}

Machine *machine_open(RfPool *pool, const MachineOptions *options, int n_nodes) {
  Machine *machine = NEW(pool, Machine, 1);
  *machine = (Machine){.options = *options,
                       .n_marks = n_nodes + 3, // upload, download and the end
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .has_lane = PTHREAD_COND_INITIALIZER,
                       .on_host = {has_avx2() && !options->plain ? TARGET_AVX2 : TARGET_PLAIN},
                       .arenas = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP};
  choose_backend(&machine->backend, options);
  machine->buffers = buffers_new(pool, &machine->backend, options->poison);
  machine->memory = options->memory ? options->memory : machine->backend.memory;
  count_lanes(machine);
  machine->lanes = NEW(pool, Lane, machine->n_lanes);
  for (int i = 0; i < machine->n_lanes; i++)
    machine->lanes[i] = (Lane){.machine = machine,
                               .on = {machine->backend.target, .reversed = options->reverse,
                                      .error = &machine->lanes[i].launch_error}};
  rf_pool_defer(pool, close_machine, machine);
  return machine;
}

size_t machine_reserved(const Machine *machine) {
  size_t bytes = 0;
  for (int i = 0; i < machine->n_lanes; i++) bytes += machine->lanes[i].size;
  return bytes;
}

void lane_check(const Lane *lane, const char *during) {
  const Backend *backend = &lane->machine->backend;
  const char *error = lane->launch_error ? lane->launch_error : backend->error();
  if (error) rf_fail(RF_FAILED, "%s failed during %s: %s", backend->device, during, error);
}

static void give_back(void *context) {
  Lane *lane = context;
  Machine *machine = lane->machine;
  pthread_mutex_lock(&machine->lock);
  lane->borrowed = false;
  machine->n_borrowed--;
  pthread_cond_signal(&machine->has_lane);
  pthread_mutex_unlock(&machine->lock);
}

Lane *lane_borrow(RfPool *pool, Machine *machine, int thread) {
  pthread_mutex_lock(&machine->lock);
  while (machine->n_borrowed == machine->n_lanes)
    pthread_cond_wait(&machine->has_lane, &machine->lock);
  while (machine->lanes[thread % machine->n_lanes].borrowed) thread++;
  Lane *lane = &machine->lanes[thread % machine->n_lanes];
  lane->borrowed = true;
  const bool has_company = machine->n_borrowed++ > 0;
  pthread_mutex_unlock(&machine->lock);
  rf_pool_defer(pool, give_back, lane);

  lane->launch_error = NULL;
  if (!lane->stream)
    lane->stream = machine->backend.open_stream(&machine->backend, machine->n_marks, &lane->on);
  lane_check(lane, "the opening of a stream");
  if (!lane->stream) rf_fail(RF_FAILED, "out of host memory");
  // Other lanes keep the GPU busy while this one wakes up.
  machine->backend.let_sleep(lane->stream, has_company);
  return lane;
}

static void *lane_take(Lane *lane, size_t bytes, size_t *side) {
  const Machine *machine = lane->machine;
  const size_t room = (bytes + MEMORY_ALIGNMENT - 1) / MEMORY_ALIGNMENT * MEMORY_ALIGNMENT;
  *side += room;
  if (lane->kept + lane->scratch > lane->peak) lane->peak = lane->kept + lane->scratch;
  if (lane->peak > lane->size) rf_fail(STATUS_ARENA_FULL, "out of memory");
  void *memory;
  if (lane->buffers) {
    memory = backend_allocate(lane->buffers, &machine->backend, bytes);
    if (!memory) rf_fail(RF_FAILED, "out of memory with --debug separate");
  } else {
    memory = lane->arena + (side == &lane->kept ? lane->kept - room : lane->size - lane->scratch);
  }
  if (machine->options.poison && bytes) machine->backend.fill(lane->stream, memory, POISON, bytes);
  return memory;
}

void *lane_keep(Lane *lane, size_t bytes) { return lane_take(lane, bytes, &lane->kept); }
void *lane_scratch(Lane *lane, size_t bytes) { return lane_take(lane, bytes, &lane->scratch); }

// Ample, so that growing is rare; or just enough, if the back end has no more.
static bool grow_arena(Lane *lane, size_t expected, size_t limit) {
  const size_t needed = lane->peak;
  if (needed > limit) return false;
  const Backend *backend = &lane->machine->backend;
  size_t size = (needed > expected ? needed : expected) / 2 * 3;
  if (size < FIRST_ARENA) size = FIRST_ARENA;
  if (size > limit) size = limit;
  size -= size % MEMORY_ALIGNMENT;
  release_arena(lane);
  lane->arena = backend->allocate(backend, size);
  if (!lane->arena) lane->arena = backend->allocate(backend, size = needed);
  if (lane->arena) lane->size = size;
  return lane->arena != NULL;
}

typedef struct {
  Lane *lane;
  LaneWork work;
} Turn;

static void take_turn(void *context) {
  const Turn *turn = context;
  Lane *lane = turn->lane;
  lane->kept = lane->scratch = 0;
  lane->peak = MEMORY_ALIGNMENT; // so that even an empty buffer has an address
  if (lane->machine->options.separate) lane->buffers = rf_pool_new(NULL);
  turn->work.body(turn->work.context);
}

static bool attempt_within(Turn turn, size_t limit, RfFailure *failure) {
  Lane *lane = turn.lane;
  const size_t expected = lane->machine->event_bytes * (size_t)turn.work.n_events;
  for (;;) {
    const bool done = rf_attempt(take_turn, &turn, failure);
    // Kernels that are still queued use this attempt's memory.
    if (!done) lane->machine->backend.wait(lane->stream);
    rf_pool_free(lane->buffers);
    lane->buffers = NULL;
    if (done || failure->status != STATUS_ARENA_FULL || !grow_arena(lane, expected, limit))
      return done;
  }
}

bool lane_attempt(Lane *lane, LaneWork work, RfFailure *failure) {
  Machine *machine = lane->machine;
  (work.alone ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&machine->arenas);
  for (int i = 0; work.alone && i < machine->n_lanes; i++) release_arena(&machine->lanes[i]);
  const size_t limit = work.alone ? machine->memory : lane_share(machine);
  const bool done = attempt_within((Turn){lane, work}, limit, failure);
  if (work.alone) release_arena(lane);
  pthread_rwlock_unlock(&machine->arenas);
  return done;
}
