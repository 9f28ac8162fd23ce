#include "engine/base/warnings.h"

#include <pthread.h>

Warnings *warnings_new(RfPool *pool) {
  Warnings *warnings = NEW(pool, Warnings, 1);
  warnings->pool = rf_pool_new(pool);
  return warnings;
}

// False if it is known.
static bool keep(Warnings *warnings, Warning given) {
  RfPool *pool = warnings->pool;
  for (int i = 0; i < warnings->count; i++)
    if (rf_same_text(warnings->items[i].node, given.node) &&
        rf_same_text(warnings->items[i].kind, given.kind))
      return false;
  const Warning copy = {rf_copy_text(pool, given.node), rf_text(pool, "%s", given.kind),
                        rf_text(pool, "%s", given.message), given.of_input};
  *APPEND(pool, warnings->items, warnings->count) = copy;
  return true;
}

typedef struct {
  Warnings *warnings;
  Log next;
  pthread_mutex_t lock;
  const char *message;
} Listener;

static void keep_message(void *context) {
  const Listener *listener = context;
  keep(listener->warnings, (Warning){NULL, listener->message, listener->message, true});
}

static void listen_to(void *context, RfLevel level, const char *message) {
  Listener *listener = context;
  if (level == RF_WARNING) {
    RfFailure no_memory; // the user is still told
    pthread_mutex_lock(&listener->lock);
    listener->message = message;
    rf_attempt(keep_message, listener, &no_memory);
    pthread_mutex_unlock(&listener->lock);
  }
  if (listener->next.write) listener->next.write(listener->next.user, level, message);
}

void add_warning(Warnings *warnings, Warning given) {
  if (!keep(warnings, given) || warnings->quiet) return;
  const Log log = current_log();
  if (log.write == listen_to) use_log(((Listener *)log.user)->next); // or it is kept twice
  warning("%s%s%s", given.node ? given.node : "", given.node ? ": " : "", given.message);
  use_log(log);
}

void keep_logged_warnings(Warnings *warnings, void (*body)(void *context), void *context) {
  Listener listener = {warnings, current_log(), PTHREAD_MUTEX_INITIALIZER, NULL};
  use_log((Log){listen_to, &listener});
  RfFailure failure;
  const bool done = rf_attempt(body, context, &failure);
  use_log(listener.next);
  if (!done) rf_fail_again(&failure);
}
