// The vector and scalar sums of an event's transverse momenta.
#include "modules/jets/particles.h"

static const RfTableType missing_et_type = {.name = "missing_et",
                                            .meaning =
                                                "Sums of transverse momenta; a row for each event",
                                            COLUMNS(MISSING_ET_COLUMNS)};

static void run(RfWork *work) {
  SumArgs args = {read_particles(work, false), {.rows = row_for_each_event(work)}};
  rf_work_output(work, 0, AS(MissingEt, &args.sums));
  sum_particles(work->on, work->n_events, &args);
}

const RfModule missing_et_module = {
    .name = "missing_et",
    .summary = "Sums one or several tables to missing and scalar ET; over jets, to MHT and HT",
    .inputs = PARTICLE_INPUTS,
    .outputs = (const RfOutput[]){{&missing_et_type, VIEW_OF(MissingEt)}, {0}},
    .params = (const RfParam[]){PARTICLE_PARAMS, {0}},
    .params_size = sizeof(ParticleParams),
    .state_size = sizeof(ParticleState),
    .counters = PARTICLE_COUNTERS,
    .configure = configure_particles,
    .prepare = prepare_particles,
    .run = run,
    .check = check_particles};
