// Columns from the rows that lie near a row in eta and phi: the nearest, or all in a cone.
#include "modules/tables/pairing.h"

#define NAMES "a row's columns, other.COLUMN, delta_r, delta_eta and delta_phi"
#define WHERE_PARAM \
  PARAM(PairingParams, where, "''", "", "What the other row must pass: an expression of " NAMES)

static void configure(RfSetup *setup) { configure_pairing(setup, false); }

static const RfParam match_params[] = {
    {PARAM(PairingParams, radius, ".inf", "", "delta_r must be less"), .max = HUGE_VAL},
    {WHERE_PARAM},
    {EXPRESSIONS_PARAM(PairingParams, columns, "{match_delta_r: delta_r}",
                       "New columns, from the same names; NaN in a row without a match")},
    DIRECTION_PARAMS,
    {CONSTANTS_PARAM(PairingParams)},
    {0}};

static void run_match(RfWork *work) {
  const PairingParams *given = work->params;
  const int32_t count = rf_work_rows(work, ROWS).count;
  const PairFindArgs args = {begin_search(work, given->radius),
                             .list = {count, NULL, SCRATCH(work, int32_t, count)}};
  find_nearest(work->on, count, &args);
  for (int i = 0; i < given->columns.count; i++) {
    const PairValueArgs column = column_args(work, args.search, args.list, i);
    evaluate_pairs(work->on, tiles_for(count), &column);
  }
}

static const RfParam cone_params[] = {
    {PARAM(PairingParams, radius, NULL, "", "delta_r must be less"), .max = HUGE_VAL},
    {WHERE_PARAM},
    {EXPRESSIONS_PARAM(PairingParams, columns, NULL,
                       "New columns: each is the sum of such an expression over the cone")},
    DIRECTION_PARAMS,
    {CONSTANTS_PARAM(PairingParams)},
    {0}};

static void run_cone(RfWork *work) {
  const PairingParams *given = work->params;
  const PairSearch search = begin_search(work, given->radius);
  for (int i = 0; i < given->columns.count; i++) {
    const PairValueArgs column = column_args(work, search, (PairList){0}, i);
    sum_in_cones(work->on, search.sides[0].rows.count, &column);
  }
}

#define NEARBY_MODULE \
  .inputs = PAIRING_INPUTS, .outputs = (const RfOutput[]){{ANY_TABLE, .annotates = true}, {0}}, \
  .params_size = sizeof(PairingParams), .state_size = sizeof(Pairing), .configure = configure, \
  .prepare = prepare_pairing, .check = check_pairing

const RfModule match_module = {.name = "match",
                               .summary =
                                   "Adds columns from each row's nearest other in eta and phi",
                               .params = match_params,
                               .run = run_match,
                               NEARBY_MODULE};

const RfModule cone_module = {.name = "cone",
                              .summary = "Adds sums over the other rows in a cone around each row",
                              .params = cone_params,
                              .run = run_cone,
                              NEARBY_MODULE};
