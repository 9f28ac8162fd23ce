// What the modules of this folder share: a list of tables of any kind, read as particles.
#pragma once

#include "kernels/jets/particles.h"
#include "modules/tables/expression.h"

// The first member of a module's parameters. Each list has one value for all tables, or one for
// each.
typedef struct {
  RfTexts pt, mass, where;
  RfDoubles to_gev;
  RfRecords constants;
} ParticleParams;

// clang-format off
#define PARTICLE_PARAMS \
  {PARAM(ParticleParams, pt, "[]", "", "For all tables or for each: an expression. By default the column pt, else et, else energy / cosh(eta)")}, \
  {PARAM(ParticleParams, mass, "0", "", "Likewise: a column, a number or an expression, in the table's unit")}, \
  {PARAM(ParticleParams, where, "[]", "", "Likewise: an expression that a row must pass")}, \
  {PARAM(ParticleParams, to_gev, "[]", "", "Likewise: the factor to GeV for pt and mass. By default 0.001 if the column is known to be in MeV, else 1"), .min = 1e-30, .max = 1e30}, \
  {CONSTANTS_PARAM(ParticleParams)}
// clang-format on

#define PARTICLE_INPUTS \
  (const RfInput[]) { \
    {.name = "rows", .several = true}, { 0 } \
  }

// The first member of its state.
typedef struct {
  int n_tables;
  struct ParticleTable *tables;
} ParticleState;

// For the module's check(), configure() and prepare().
void check_particles(RfSetup *setup);
void configure_particles(RfSetup *setup);
void prepare_particles(RfSetup *setup);

// In scratch. It fills the module's PARTICLE_COUNTERS.
Particles read_particles(RfWork *work, bool with_origins);

Rows row_for_each_event(RfWork *work);
