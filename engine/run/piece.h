// One try at some of a batch's events in one stage: all that it admits, or a part after halving.
#pragma once

#include "engine/run/gating.h"

typedef struct {
  RfPool *pool; // until the try is over
  Batch *batch;
  const Stage *stage;
  Selection events;
  Lane *lane;           // once it is loaded
  const Loaded *loaded; // by node
  RfTable *products;    // by number, in the back end's memory
  // The nodes' counters, then the cutflows, then the tallies.
  int64_t *sums;
  size_t cutflow_at, tallies_at, n_sums;
  RfNames steps;   // one for each of the stream's marks
  double finished; // when the stream was seen to be done
} Piece;

static inline BranchResult *result_of(const Piece *piece) {
  return &piece->batch->branches[piece->stage->branch];
}

// Where a node's counters begin among the sums.
static inline size_t counters_at(const Piece *piece, const Node *node) {
  return (size_t)node->first_count * (size_t)piece->events.count;
}

// Brings the stored tables and the sums to the host, waits, and files them in the batch.
void download_piece(Piece *piece);
