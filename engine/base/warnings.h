// The warnings about one run, which are logged once each and kept for the database.
#pragma once

#include "engine/base/log.h"
#include "recoflow/text.h"

typedef struct {
  const char *node; // NULL if it is not about one
  const char *kind; // a node gives one warning of each kind
  const char *message;
  bool of_input; // and so holds whatever the cuts are
} Warning;

typedef struct {
  RfPool *pool;
  bool quiet; // they are kept, but not logged
  int count;
  Warning *items;
} Warnings;

Warnings *warnings_new(RfPool *pool);
// Copies and logs it, unless the node has given one of its kind.
void add_warning(Warnings *warnings, Warning given);
// Runs body(context), and keeps what it and its threads pass to warning().
void keep_logged_warnings(Warnings *warnings, void (*body)(void *context), void *context);
