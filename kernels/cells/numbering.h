// Turns the cells that events list into their numbers, and the marks for "no time" into NaN.
#pragma once

#include "recoflow/launch.h"

typedef struct {
  int32_t n_cells;
  const int64_t *identifiers; // by number; NULL if they are the numbers
  // From an identifier to 1 + its number: a hash table with linear probing.
  const int32_t *slots;
  int slot_bits;
} CellLookup;

// Where an identifier is in the hash table, or would be. Fibonacci hashing spreads bit fields well.
FORMULA uint64_t slot_of_identifier(const CellLookup *lookup, int64_t identifier) {
  uint64_t slot = (uint64_t)identifier * 0x9e3779b97f4a7c15U >> (64 - lookup->slot_bits);
  while (lookup->slots[slot] && lookup->identifiers[lookup->slots[slot] - 1] != identifier)
    slot = (slot + 1) & (((uint64_t)1 << lookup->slot_bits) - 1);
  return slot;
}

// -1 if the geometry has no such cell.
FORMULA int32_t find_cell(const CellLookup *lookup, int64_t identifier) {
  if (lookup->identifiers) return lookup->slots[slot_of_identifier(lookup, identifier)] - 1;
  return identifier >= 0 && identifier < lookup->n_cells ? (int32_t)identifier : -1;
}

typedef struct {
  Rows rows;
  CellLookup lookup;
  const int64_t *given;        // NULL if `cells` has the numbers already
  const int32_t *cells_by_row; // of the geometry; NULL if those are the numbers
  int32_t *cells;
  int32_t *first_bad;
} NumberingArgs;

// For each event. A bad row has a cell that the geometry lacks.
KERNEL_SIGNATURE(number_listed_cells, NumberingArgs);
// For each event with a row for every cell, as the geometry has. An empty one will do too, and any
// other has its first row bad.
KERNEL_SIGNATURE(number_dense_cells, NumberingArgs);

enum { TIMES_PER_TILE = 2048 };

typedef struct {
  float *times;
  int32_t count, n_marks;
  const float *marks;
} BlankingArgs;

KERNEL_SIGNATURE(blank_times, BlankingArgs); // for each tile
