// Makes the charged particles of an event: a signal collision with jets, and pile-up.
#include "modules/simulation/tracker/simulator.h"

// The spectrum is pt (1 + pt / scale)^-(falloff + 2), whose mean is 2 scale / (falloff - 1). It is
// that of the ratio of two gamma variates, each a sum of exponential ones.
static double draw_pt(SimulatedEvent *event, double mean) {
  const int32_t falloff = event->params->pt_falloff;
  double above = random_uniform(&event->random), below = 1;
  above *= random_uniform(&event->random);
  for (int32_t i = 0; i < falloff; i++) below *= random_uniform(&event->random);
  return mean * (falloff - 1) / 2 * log_f64(above) / log_f64(below);
}

static void add_particle(SimulatedEvent *event, SimulatedParticle particle, double mean_pt) {
  particle.pt = draw_pt(event, mean_pt);
  particle.phi = wrap_angle_f64(particle.phi);
  particle.charge = random_index(&event->random, 2) ? 1 : -1;
  if (particle.pt >= event->params->generated_min_pt)
    *APPEND(event->pool, event->particles, event->n_particles) = particle;
}

static SimulatedParticle in_any_direction(SimulatedEvent *event, int32_t vertex, double max_eta) {
  SimulatedParticle particle = {.origin = event->vertices[vertex], .vertex = vertex};
  particle.eta = random_between(&event->random, -max_eta, max_eta);
  particle.phi = random_between(&event->random, -PI_F64, PI_F64);
  return particle;
}

static SimulatedParticle near(SimulatedEvent *event, SimulatedParticle axis, double spread) {
  axis.eta += spread * random_gaussian(&event->random);
  axis.phi += spread * random_gaussian(&event->random);
  return axis;
}

// `density` is the mean number of particles per unit of pseudorapidity.
static void add_collision(SimulatedEvent *event, double density) {
  const SimulatorParams *params = event->params;
  const int32_t vertex = event->n_vertices;
  Triple *position = APPEND(event->pool, event->vertices, event->n_vertices);
  position->x = params->beam_sigma_xy * random_gaussian(&event->random);
  position->y = params->beam_sigma_xy * random_gaussian(&event->random);
  position->z = params->beam_sigma_z * random_gaussian(&event->random);
  const double max_eta = params->generated_max_eta;
  for (int32_t left = random_poisson(&event->random, 2 * max_eta * density); left > 0; left--)
    add_particle(event, in_any_direction(event, vertex, max_eta), params->mean_pt);
}

static void add_jet(SimulatedEvent *event) {
  const SimulatorParams *params = event->params;
  const SimulatedParticle axis = in_any_direction(event, 0, params->jet_max_eta);
  for (int32_t left = random_poisson(&event->random, params->jet_particles); left > 0; left--)
    add_particle(event, near(event, axis, params->jet_width), params->jet_particle_pt);
}

// Most pile-up collisions are quiet and a few are busy, so their density is drawn too.
void generate_collisions(SimulatedEvent *event) {
  const SimulatorParams *params = event->params;
  add_collision(event, params->signal_density);
  for (int32_t jet = 0; jet < params->jets; jet++) add_jet(event);
  for (int32_t left = random_poisson(&event->random, params->pileup); left > 0; left--)
    add_collision(event, params->pileup_density * random_exponential(&event->random));
}

// `direction` has length 1 across the beam.
void generate_secondary(SimulatedEvent *event, int32_t parent, Triple origin, Triple direction) {
  const SimulatedParticle axis = {.origin = origin,
                                  .eta = asinh_f64(direction.z),
                                  .phi = atan2_f64(direction.y, direction.x),
                                  .vertex = event->particles[parent].vertex,
                                  .secondary = true};
  add_particle(event, near(event, axis, event->params->secondary_spread),
               event->params->secondary_pt);
}
