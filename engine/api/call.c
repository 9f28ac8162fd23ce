#include "engine/api/call.h"

#include "engine/base/thread_mode.h"

typedef struct {
  RfStatus (*body)(void *arguments);
  void *arguments;
  RfStatus status;
} Call;

static _Thread_local RfFailure latest;
static _Thread_local ThreadMode *host_mode; // NULL outside a call, and on the library's threads

const char *rf_version(void) { return RECOFLOW_VERSION; }
const char *rf_error(void) { return latest.message; }

// Host code that the engine calls runs between these, in the mode that its thread came with.
static void enter_host(void) {
  if (host_mode) restore_mode(host_mode);
}

static void leave_host(void) {
  if (host_mode) *host_mode = enter_standard_mode();
}

static void pass_message(void *user, RfLevel level, const char *message) {
  const RfContext *context = user;
  if (!context->log.write) return;
  enter_host();
  context->log.write(context->log.user, level, message);
  leave_host();
}

static void make_call(void *context) {
  Call *call = context;
  call->status = call->body(call->arguments);
}

RfStatus library_call(const RfContext *context, RfStatus (*body)(void *arguments),
                      void *arguments) {
  ThreadMode mode = enter_standard_mode(), *outer = host_mode;
  host_mode = &mode;
  const Log log = use_log(context ? (Log){pass_message, (void *)context} : (Log){0});
  Call call = {body, arguments, RF_OK};
  if (rf_attempt(make_call, &call, &latest))
    latest.message[0] = '\0';
  else if (latest.status == STATUS_DAMAGED_FILE)
    call.status = RF_USAGE;
  else
    call.status = latest.status <= RF_END ? (RfStatus)latest.status : RF_FAILED;
  use_log(log);
  host_mode = outer;
  restore_mode(&mode);
  return call.status;
}

typedef struct {
  Maker *make;
  const void *given;
  void *made;
} Creation;

static RfStatus create(void *arguments) {
  Creation *creation = arguments;
  creation->made = make_in_own_pool(NULL, creation->make, creation->given);
  return RF_OK;
}

RfStatus library_create(const RfContext *context, Maker *make, const void *given, void *handle) {
  Creation creation = {make, given, NULL};
  const RfStatus status = library_call(context, create, &creation);
  memcpy(handle, &creation.made, sizeof creation.made);
  return status;
}

typedef struct {
  void (*body)(void *arguments);
  void *arguments;
} CleanUp;

static RfStatus clean_up(void *arguments) {
  const CleanUp *work = arguments;
  RfFailure failure;
  if (!rf_attempt(work->body, work->arguments, &failure)) warning("%s", failure.message);
  return RF_OK;
}

void library_clean_up(const RfContext *context, void (*body)(void *arguments), void *arguments) {
  const RfFailure before = latest;
  library_call(context, clean_up, &(CleanUp){body, arguments});
  latest = before;
}

RfStatus refuse_null(const char *function) {
  snprintf(latest.message, sizeof latest.message, "%s: an argument is NULL", function);
  return RF_USAGE;
}

static void pass_progress(void *user, const char *what, int64_t done, int64_t total) {
  const RfContext *context = user;
  if (!context->progress) return;
  enter_host();
  context->progress(context->progress_user, what, done, total);
  leave_host();
}

Caller *context_caller(RfPool *pool, const RfContext *context) {
  Caller *caller = NEW(pool, Caller, 1);
  caller->registry = &context->registry;
  caller->readers = context->readers;
  caller->writers = context->writers;
  caller->progress = pass_progress;
  caller->user = (void *)context;
  return caller;
}
