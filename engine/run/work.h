// One node at work on a batch: the engine's side of Work.
#pragma once

#include "engine/run/piece.h"

typedef struct {
  RfWork work; // first, so that the module's Work leads back here
  const Piece *piece;
  Lane *lane;
  const Node *node;
  RfTable *products;  // the batch's, by number
  uint64_t published; // a bit for each output
} NodeWork;

// Calls the module's run(), and checks its launches and that it published what is read or stored.
void run_module(NodeWork *at);
