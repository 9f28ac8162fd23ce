// What `pairs`, `match` and `cone` share: two tables, their directions, a cut and new columns.
#pragma once

#include "kernels/tables/pairs.h"
#include "modules/tables/expression.h"

enum { ROWS, OTHERS };
#define PAIRING_INPUTS \
  (const RfInput[]) { \
    {.name = "rows"}, {.name = "others", .optional = true}, { 0 } \
  }

// A module's table has the rows for those that it uses.
typedef struct {
  RfTexts pt, eta, phi, mass;
  const char *where;
  double radius;
  RfRecords columns, constants;
} PairingParams;

#define SIDES_PARAM(field, default_yaml, meaning) \
  PARAM(PairingParams, field, default_yaml, "", meaning ": an expression, or one for each table")
#define DIRECTION_PARAMS \
  {SIDES_PARAM(eta, "eta", "Pseudorapidity")}, { SIDES_PARAM(phi, "phi", "Azimuth") }

typedef struct {
  Expression pt, eta, phi, mass;
  RfNames keys; // none if its rows are known by their numbers
  ColumnForm *forms;
} PairingSide;

// The node's state.
typedef struct {
  bool makes_pairs; // else it adds columns to its first input
  bool has_others, same_table;
  PairingSide sides[N_SIDES];
  Expression where, *columns;
} Pairing;

void check_pairing(RfSetup *setup);
void configure_pairing(RfSetup *setup, bool makes_pairs);
void prepare_pairing(RfSetup *setup);

// An event with more pairs to look at than the work limit fails here.
PairSearch begin_search(RfWork *work, double radius);
// What a side's rows are called in `pairs`: by their key, or by their number if that has parts.
const int64_t *names_of_rows(RfWork *work, int side);
// The arguments that fill one of the new columns.
PairValueArgs column_args(RfWork *work, PairSearch search, PairList list, int column);
