// Jets of the generalised-kt family, from the rows of one or several tables.
#include "kernels/jets/jets.h"
#include "kernels/jets/clustering.h"
#include "modules/jets/pileup.h"
#include "modules/tracking/starts.h"

enum { JETS, CONSTITUENTS };
enum { ANTIKT, CAMBRIDGE, KT, GENERALISED }; // the first three have the powers -1, 0 and 1
enum { NO_REMOVAL, SUBTRACTION, SOFTKILLER };

typedef struct {
  ParticleParams particles;
  int32_t algorithm, pileup_removal;
  double power, radius, min_pt;
  GridParams grid;
} JetParams;

static const RfTableType jets_type = {
    .name = "jets", .meaning = "Jets, by falling pt", COLUMNS(JET_COLUMNS), .row_name = "jet"};

static const RfTableType constituents_type = {.name = "jet_constituents",
                                              .meaning = "The rows that each jet is made of",
                                              COLUMNS(CONSTITUENT_COLUMNS),
                                              .key = "jet input row"};

static const RfParam params[] = {
    {CHOICE_PARAM(JetParams, algorithm, "antikt",
                  "Anti-kt, Cambridge/Aachen, kt, or generalised kt with `power`"),
     .choices = "antikt cambridge kt generalised"},
    {PARAM(JetParams, power, "-1", "", "p of generalised kt, which weighs a distance by pt^2p"),
     .min = -2, .max = 2},
    {PARAM(JetParams, radius, "0.4", "", "R, in rapidity and azimuth"), .min = 1e-6, .max = 2},
    {PARAM(JetParams, min_pt, "5", "GeV", "Least pt of a jet, before any subtraction"),
     .max = 1e30},
    PARTICLE_PARAMS,
    {CHOICE_PARAM(
         JetParams, pileup_removal, "none",
         "`subtraction` adds the column pt_subtracted; `softkiller` drops soft particles first"),
     .choices = "none subtraction softkiller"},
    GRID_PARAMS(JetParams),
    {0}};

static void check(RfSetup *setup) {
  const JetParams *given = setup->params;
  check_particles(setup);
  if (given->algorithm != GENERALISED && given->power != -1)
    rf_setup_reject(setup, "power", "it has an effect only with `algorithm: generalised`");
  if (given->pileup_removal == SUBTRACTION && given->algorithm != ANTIKT)
    rf_setup_reject(setup, "pileup_removal",
                    "only anti-kt jets have the area pi R^2 that is subtracted; use softkiller");
  if (given->pileup_removal != SUBTRACTION) rf_setup_omit(setup, JETS, "pt_subtracted");
}

static void configure(RfSetup *setup) {
  check(setup);
  configure_particles(setup);
}

static ClusteringArgs cluster(RfWork *work, Particles particles) {
  const JetParams *given = work->params;
  const int64_t count = particles.rows.count,
                n_slots = count + (int64_t)SPARE_SLOTS * work->n_events;
  const ClusteringArgs args = {
      .particles = particles,
      .radius = given->radius,
      .power = given->algorithm == GENERALISED ? given->power : given->algorithm - CAMBRIDGE,
      .least_pt2 = given->pileup_removal == SOFTKILLER
                       ? softkiller_cuts_of(work, particles, given->grid)
                       : NULL,
      .allowance = rf_work_allowance(work),
      .merged_into = SCRATCH(work, int32_t, count),
      .weights = SCRATCH(work, double, count),
      .slot_of = SCRATCH(work, int32_t, count),
      .changed = SCRATCH(work, int32_t, count),
      .tournament = SCRATCH(work, Nearest, 2 * count),
      .slots = {SCRATCH(work, double, n_slots), SCRATCH(work, double, n_slots),
                SCRATCH(work, double, n_slots), SCRATCH(work, double, n_slots),
                SCRATCH(work, double, n_slots)},
      .starts = SCRATCH(work, int32_t, n_slots),
      .tilings = SCRATCH(work, Tiling, work->n_events),
      .n_distances = ZEROED(work, int64_t, work->n_events)};
  tile_particles(work->on, work->n_events, &args);
  cluster_particles(work->on, tiles_of(work->n_events, EVENTS_PER_GROUP), &args);
  return args;
}

static Rows scanned(RfWork *work, int32_t *counts, int64_t total) {
  rf_work_scan(work, counts, work->n_events);
  return (Rows){(int32_t)total, work->n_events, counts};
}

static void run(RfWork *work) {
  const JetParams *given = work->params;
  const Particles particles = read_particles(work, rf_work_wants(work, CONSTITUENTS));
  // Before the clustering turns particles into sums.
  const Density *densities =
      given->pileup_removal == SUBTRACTION ? densities_of(work, particles, given->grid) : NULL;
  const ClusteringArgs clustered = cluster(work, particles);
  JetArgs args = {.particles = particles,
                  .merged_into = clustered.merged_into,
                  .n_distances = clustered.n_distances,
                  .allowance = clustered.allowance,
                  .least_pt2 = given->min_pt * given->min_pt,
                  .area = PI_F64 * given->radius * given->radius,
                  .densities = densities,
                  .order = SCRATCH(work, uint64_t, particles.rows.count),
                  .keys = SCRATCH(work, uint64_t, particles.rows.count),
                  .jet_of = SCRATCH(work, int32_t, particles.rows.count),
                  .jet_counts = KEEP(work, int32_t, work->n_events + 1),
                  .constituent_counts = KEEP(work, int32_t, work->n_events + 1),
                  .totals = ZEROED(work, JetTotals, 1)};
  number_jets(work->on, work->n_events, &args);
  JetTotals totals;
  rf_work_read(work, &totals, args.totals, sizeof totals);
  rf_work_limit(work, totals.n_distances, "or more distances between particles");

  args.jets.rows = scanned(work, args.jet_counts, totals.n_jets);
  rf_work_output(work, JETS, AS(Jets, &args.jets));
  fill_jets(work->on, work->n_events, &args);
  if (!particles.origins) return;
  args.constituents.rows = scanned(work, args.constituent_counts, totals.n_constituents);
  rf_work_output(work, CONSTITUENTS, AS(Constituents, &args.constituents));
  fill_constituents(work->on, work->n_events, &args);
}

const RfModule jets_module = {
    .name = "jets",
    .summary = "Clusters one or several tables into anti-kt, kt or Cambridge/Aachen jets",
    .inputs = PARTICLE_INPUTS,
    .outputs = (const RfOutput[]){{&jets_type, VIEW_OF(Jets)},
                                  {&constituents_type, VIEW_OF(Constituents)},
                                  {0}},
    .params = params,
    .params_size = sizeof(JetParams),
    .state_size = sizeof(ParticleState),
    .counters = PARTICLE_COUNTERS,
    .wants_large_batches = true,
    .if_empty = "check `min_pt`, and that the particles are in GeV (`to_gev`)",
    .configure = configure,
    .prepare = prepare_particles,
    .run = run,
    .check = check};
