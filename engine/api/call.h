// The border between a host program and the engine, which every rf_ call of recoflow.h crosses.
#pragma once

#include "engine/api/context.h"
#include "engine/base/own_pool.h"

// Runs body(arguments) in the standard mode and with the context's log (`context` may be NULL).
// A failure becomes its status, and its message that of rf_error().
RfStatus library_call(const RfContext *context, RfStatus (*body)(void *arguments), void *arguments);

// The same for a _new: *handle becomes what make_in_own_pool() returns, or NULL.
RfStatus library_create(const RfContext *context, Maker *make, const void *given, void *handle);

// The same for a _free, which leaves rf_error() alone: a failure is only a warning.
void library_clean_up(const RfContext *context, void (*body)(void *arguments), void *arguments);

// For a call that was given NULL where it needs something: sets the message, and returns RF_USAGE.
RfStatus refuse_null(const char *function);

// Its progress reaches the host's callback, in the host's mode.
Caller *context_caller(RfPool *pool, const RfContext *context);
