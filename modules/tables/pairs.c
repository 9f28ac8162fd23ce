// Pairs of rows, with their mass and their distance.
#include "modules/tables/pairing.h"

#define PAIR_COLUMNS(COLUMN) \
  COLUMN(int64_t, first, "", \
         "The key of its row of `rows`; that row's number if the key has parts") \
  COLUMN(int64_t, second, "", "Likewise in `others`, or else a later row of `rows`") \
  COLUMN(double, mass, "", "Invariant mass, in the unit of pt") \
  COLUMN(double, pt, "", "Transverse momentum of their sum") \
  COLUMN(double, eta, "", "Its pseudorapidity") \
  COLUMN(double, phi, "rad", "Its azimuth") \
  COLUMN(double, rapidity, "", "Its rapidity") \
  COLUMN(double, delta_eta, "", "The first's eta less the second's") \
  COLUMN(double, delta_phi, "rad", "Likewise in phi, from -pi to pi") \
  COLUMN(double, delta_r, "", "Their distance in eta and phi")

VIEW(Pairs, PAIR_COLUMNS);

static const RfTableType pairs_type = {"pairs", "Two rows of an event", COLUMNS(PAIR_COLUMNS),
                                       .key = "first second"};

static const RfParam params[] = {
    {PARAM(PairingParams, where, "''", "",
           "The expression that a pair must pass: of its columns, first.COLUMN and second.COLUMN")},
    {EXPRESSIONS_PARAM(PairingParams, columns, "{}", "Further columns, from the same names")},
    {SIDES_PARAM(pt, "[]", "Transverse momentum, if not pt, et or energy / cosh(eta)")},
    DIRECTION_PARAMS,
    {SIDES_PARAM(mass, "[]", "Mass, if not the column mass or else 0")},
    {CONSTANTS_PARAM(PairingParams)},
    {0}};

static void configure(RfSetup *setup) { configure_pairing(setup, true); }

static void fill_columns(RfWork *work, const PairFindArgs *found, const Pairs *pairs) {
  PairColumnArgs args = {found->search, found->list,
                         .quantities = {[PAIR_DELTA_ETA] = pairs->delta_eta,
                                        [PAIR_DELTA_PHI] = pairs->delta_phi,
                                        [PAIR_DELTA_R] = pairs->delta_r,
                                        [PAIR_MASS] = pairs->mass,
                                        [PAIR_PT] = pairs->pt,
                                        [PAIR_ETA] = pairs->eta,
                                        [PAIR_PHI] = pairs->phi,
                                        [PAIR_RAPIDITY] = pairs->rapidity},
                         .named = {pairs->first, pairs->second}};
  for (int which = 0; which < N_PAIR_QUANTITIES; which++)
    if (args.quantities[which]) args.search.computed |= 1U << which;
  for (int side = 0; side < N_SIDES; side++)
    if (args.named[side]) args.names[side] = names_of_rows(work, side);
  describe_pairs(work->on, tiles_for(found->list.count), &args);
  for (int i = 0; i < ((const PairingParams *)work->params)->columns.count; i++) {
    const PairValueArgs column = column_args(work, found->search, found->list, i);
    evaluate_pairs(work->on, tiles_for(found->list.count), &column);
  }
}

static void run(RfWork *work) {
  const Rows rows = rf_work_rows(work, ROWS);
  PairFindArgs args = {begin_search(work, HUGE_VAL),
                       .starts = SCRATCH(work, int32_t, (int64_t)rows.count + 1)};
  find_pairs(work->on, rows.count, &args);
  const int32_t count = rf_work_total(work, args.starts, rows.count);
  args.list = (PairList){count, SCRATCH(work, int32_t, count), SCRATCH(work, int32_t, count)};
  if (count) find_pairs(work->on, rows.count, &args);

  int32_t *offsets = KEEP(work, int32_t, work->n_events + 1);
  place_pairs(work->on, work->n_events + 1, &(PairOffsetArgs){rows, args.starts, offsets});
  Pairs pairs = {.rows = {count, work->n_events, offsets}};
  rf_work_output(work, 0, AS(Pairs, &pairs));
  fill_columns(work, &args, &pairs);
}

const RfModule pairs_module = {
    .name = "pairs",
    .summary = "Pairs of rows within a table or across two, with their mass and distance",
    .inputs = PAIRING_INPUTS,
    .outputs =
        (const RfOutput[]){{&pairs_type, VIEW_OF(Pairs), .on_demand = PAIR_COLUMNS(COLUMN_WORD)},
                           {0}},
    .params = params,
    .params_size = sizeof(PairingParams),
    .state_size = sizeof(Pairing),
    .configure = configure,
    .prepare = prepare_pairing,
    .run = run,
    .check = check_pairing};
