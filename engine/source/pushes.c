#include "engine/source/pushes.h"

#include <search.h>

#include "engine/base/order.h"
#include "engine/source/arrow_input.h"
#include "engine/source/feeds.h"
#include "engine/source/from_memory.h"

typedef struct Push {
  RfPool *pool;
  struct ArrowArray *array; // without release() until it is ours
  RfPool *tables;           // in its place
  int64_t n_left;           // events
  struct Push *next;
} Push;

struct Pushes {
  RfPool *pool;
  const Feeds *feeds;
  bool unique;
  void *numbers; // of all events so far: a search tree whose keys are the numbers themselves
  RfPool *trial; // of a batch that is being checked, or was refused
  Push *oldest, *latest;
};

static void release_array(void *context) {
  struct ArrowArray *array = context;
  if (array->release) array->release(array);
}

struct ArrowArray *arrow_array_slot(RfPool *pool) {
  struct ArrowArray *slot = NEW(pool, struct ArrowArray, 1);
  rf_pool_defer(pool, release_array, slot);
  return slot;
}

static void free_tables(void *push) { rf_pool_free(((Push *)push)->tables); }

static void keep_key(void *key) { (void)key; }
static void forget_numbers(void *pushes) { tdestroy(((Pushes *)pushes)->numbers, keep_key); }

Pushes *pushes_new(RfPool *pool, const Feeds *feeds, bool unique) {
  Pushes *pushes = NEW(pool, Pushes, 1);
  *pushes = (Pushes){.pool = pool, .feeds = feeds, .unique = unique};
  rf_pool_defer(pool, forget_numbers, pushes);
  return pushes;
}

static int by_address(const void *a, const void *b) { return COMPARED((uintptr_t)a, (uintptr_t)b); }

static void *key_of(const Event *event) {
  return (void *)(uintptr_t)event->number; // NOLINT(performance-no-int-to-ptr)
}

static void note_numbers(Pushes *pushes, EventList events) {
  for (int64_t e = 0; e < events.count; e++) {
    const bool repeated = tfind(key_of(&events.items[e]), &pushes->numbers, by_address);
    if (!repeated && tsearch(key_of(&events.items[e]), &pushes->numbers, by_address)) continue;
    for (int64_t i = 0; i < e; i++) tdelete(key_of(&events.items[i]), &pushes->numbers, by_address);
    if (!repeated) rf_fail(RF_FAILED, "out of host memory");
    rf_fail(RF_USAGE,
            "the pushed batch: event %lld has come before; a recorded run needs each number once",
            (long long)events.items[e].number);
  }
}

static RfPool *new_trial(Pushes *pushes) {
  rf_pool_free(pushes->trial);
  pushes->trial = NULL;
  return pushes->trial = rf_pool_new(pushes->pool);
}

static EventList accept_trial(Pushes *pushes, EventList list) {
  RfPool *pool = pushes->trial;
  Push *push = NEW(pool, Push, 1);
  *push = (Push){pool, arrow_array_slot(pool), .n_left = list.count};
  rf_pool_defer(pool, free_tables, push);
  if (pushes->unique) note_numbers(pushes, list);
  pushes->trial = NULL;
  *(pushes->oldest ? &pushes->latest->next : &pushes->oldest) = push;
  pushes->latest = push;
  return list;
}

EventList pushes_add(Pushes *pushes, const struct ArrowSchema *schema,
                     const struct ArrowDeviceArray *events) {
  RfPool *pool = new_trial(pushes);
  return accept_trial(pushes,
                      pushed_events(pool, pushes->feeds, import_arrow_batch(pool, schema, events)));
}

EventList pushes_add_tables(Pushes *pushes, const GivenTables *given) {
  return accept_trial(pushes, events_of_tables(new_trial(pushes), pushes->feeds, given));
}

void pushes_own(Pushes *pushes, struct ArrowDeviceArray *events, RfPool *tables) {
  if (events) move_arrow_array(pushes->latest->array, &events->array);
  pushes->latest->tables = tables;
  pushes_retire(pushes, 0);
}

void pushes_retire(Pushes *pushes, int64_t n_events) {
  if (pushes->oldest) pushes->oldest->n_left -= n_events;
  while (pushes->oldest && pushes->oldest->n_left == 0) {
    RfPool *pool = pushes->oldest->pool;
    pushes->oldest = pushes->oldest->next;
    rf_pool_free(pool);
  }
}
