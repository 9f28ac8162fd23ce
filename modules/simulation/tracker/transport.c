// Takes particles along helices through the sensors, which scatter and slow them. A particle is
// followed for half a turn, by when it is as far from the beam as it will get. Paths are measured
// across the beam, in cm.
#include "modules/following/coil.h"
#include "modules/simulation/tracker/simulator.h"

typedef struct {
  Triple at;
  Triple direction; // (cos phi, sin phi, cot theta)
  double curvature; // positive when it turns clockwise, as positive charges do
  double field;     // that bends it here: the curvature is its charge times this over pt
  double turned;    // radians so far
  double free_path; // since its origin or its last sensor
} Helix;

typedef struct {
  int32_t sensor;
  double path; // roughly
} Candidate;

typedef struct {
  SimulatedEvent *event;
  int32_t particle;
  Helix helix;
  Candidate *candidates; // room for every sensor
} Flight;

// How far scattering inside a layer may take a particle off the path on which it arrived.
static const double scattering_margin = 0.05;
// The distance over which a coil's field counts as uniform.
static const double uniform_length = 5;

typedef struct {
  double sine, cosine, sine_over_angle;
} Turn;

// Most turns here are so small that three terms of the series will do.
static inline Turn turn_by(double angle) {
  const double z = angle * angle;
  if (z < 1e-4) {
    const double ratio = 1 + z * (-1.0 / 6 + z * (1.0 / 120));
    return (Turn){angle * ratio, 1 + z * (-0.5 + z * (1.0 / 24)), ratio};
  }
  Turn turn;
  sincos_f64(angle, &turn.sine, &turn.cosine);
  turn.sine_over_angle = turn.sine / angle;
  return turn;
}

static Triple turned_clockwise(Triple direction, Turn turn) {
  return (Triple){turn.cosine * direction.x + turn.sine * direction.y,
                  turn.cosine * direction.y - turn.sine * direction.x, direction.z};
}

// The chord of an arc points halfway between the directions at its ends.
static inline void advance(Helix *helix, double path) {
  const Turn half = turn_by(helix->curvature * path / 2);
  const Triple chord = turned_clockwise(helix->direction, half);
  helix->at.x += path * half.sine_over_angle * chord.x;
  helix->at.y += path * half.sine_over_angle * chord.y;
  helix->at.z += path * chord.z;
  helix->direction = turned_clockwise(chord, half);
  helix->turned += helix->curvature * path;
  helix->free_path += path;
}

static double squared_radius(Triple at) { return at.x * at.x + at.y * at.y; }

// With u = (2 / k) tan(k s / 2) for curvature k and path s, the radius is reached where
//   (1 + k across - gap k^2 / 4) u^2 + 2 along u = gap,   gap = radius^2 - |position|^2,
// and `along` and `across` are the position's components along the direction and to its right.
static double path_to_radius(const Helix *helix, double radius) {
  const double k = helix->curvature, gap = radius * radius - squared_radius(helix->at);
  const double along = helix->at.x * helix->direction.x + helix->at.y * helix->direction.y;
  const double across = helix->at.x * helix->direction.y - helix->at.y * helix->direction.x;
  const double discriminant = along * along + (1 + k * across - gap * k * k / 4) * gap;
  if (gap <= 0 || discriminant < 0) return INFINITY_F64;
  if (k == 0)
    return along + sqrt(discriminant) > 0 ? gap / (along + sqrt(discriminant)) : INFINITY_F64;
  return 2 * atan2_f64(fabs(k) * gap / 2, along + sqrt(discriminant)) / fabs(k);
}

static double straight_path_to(const Helix *helix, const Sensor *sensor) {
  return dot(plus(sensor->centre, -1, helix->at), sensor->normal) /
         dot(helix->direction, sensor->normal);
}

static bool is_over(const Sensor *sensor, Triple point, double margin) {
  const Triple offset = plus(point, -1, sensor->centre);
  return fabs(dot(offset, sensor->axis_x)) <= sensor->half_x + margin &&
         fabs(dot(offset, sensor->axis_y)) <= sensor->half_y + margin;
}

// A pion's loss of energy rises as 1 / beta^2. One that stops counts as having made its half turn.
static void slow_down(Helix *helix, double momentum, double fast_loss) {
  if (fast_loss == 0) return;
  const double mass = 0.13957, energy = sqrt(momentum * momentum + mass * mass);
  const double left = energy - fast_loss * energy * energy / (momentum * momentum);
  if (left > mass)
    helix->curvature *= momentum / sqrt(left * left - mass * mass);
  else
    helix->turned = INFINITY_F64;
}

// Highland's formula for X radiation lengths: the angle in each of two planes has the width
//   0.0136 GeV / p  sqrt(X) (1 + 0.038 ln X).
// `material` is X at normal incidence. The momentum keeps its size.
static void scatter(Flight *flight, double material, Triple normal) {
  if (material == 0) return;
  Helix *helix = &flight->helix;
  Random *random = &flight->event->random;
  const double secant = sqrt(dot(helix->direction, helix->direction));
  const double lengths = material * secant / fabs(dot(helix->direction, normal));
  const SimulatedParticle *particle = &flight->event->particles[flight->particle];
  const double momentum = helix->curvature != 0 ? fabs(helix->field / helix->curvature) * secant
                                                : particle->pt * cosh_f64(particle->eta);
  const double width =
      0.0136 / momentum * sqrt(lengths) * (1 + 0.038 * (double)log_f32((float)lengths));
  const Turn kink = turn_by(width * secant * random_gaussian(random));
  helix->direction = turned_clockwise(helix->direction, kink);
  helix->direction.z += width * secant * secant * random_gaussian(random);
  helix->curvature *= sqrt(dot(helix->direction, helix->direction)) / secant;
  slow_down(helix, momentum, flight->event->params->material_loss * lengths);
}

// Newton's method. False if the helix only grazes the sensor's plane.
static bool reach_plane(Helix *helix, const Sensor *sensor) {
  enum { MAX_STEPS = 8 };
  const double close_enough = 1e-3; // cm; the error after that step is of the order of its square
  for (int step = 0; step < MAX_STEPS; step++) {
    const double rest = straight_path_to(helix, sensor);
    advance(helix, rest);
    if (fabs(rest) < close_enough) return true;
  }
  return false;
}

static void try_sensor(Flight *flight, const Surface *surface, int32_t number) {
  SimulatedEvent *event = flight->event;
  const SimulatorParams *params = event->params;
  const Sensor *sensor = &event->detector->sensors[number];
  Helix helix = flight->helix;
  if (isinf(helix.turned)) return;
  if (!reach_plane(&helix, sensor) || !is_over(sensor, helix.at, 0)) return;
  // It crosses neither what is behind it nor the sensor that it was made in.
  if (helix.free_path * sqrt(dot(helix.direction, helix.direction)) < params->sensor_thickness)
    return;
  helix.free_path = 0;
  const Triple offset = plus(helix.at, -1, sensor->centre);
  const double depth = dot(helix.direction, sensor->normal);
  const Crossing crossing = {dot(offset, sensor->axis_x), dot(offset, sensor->axis_y),
                             dot(helix.direction, sensor->axis_x) / depth,
                             dot(helix.direction, sensor->axis_y) / depth};
  if (random_uniform(&event->random) < params->hit_efficiency)
    record_crossing(event, flight->particle, number, crossing);
  for (int n = (int)(params->noise_per_hit + random_uniform(&event->random)); n > 0; n--)
    record_noise(event, surface);
  if (!event->particles[flight->particle].secondary &&
      random_uniform(&event->random) < params->secondaries_per_hit)
    generate_secondary(event, flight->particle, helix.at, helix.direction);
  flight->helix = helix;
  scatter(flight, sensor->design.material, sensor->normal);
}

// Whether the tangent in the r-z plane passes through the ring's box, widened for the bending.
static bool may_cross(const Ring *ring, const Helix *helix, double r) {
  const double outwards = (helix->at.x * helix->direction.x + helix->at.y * helix->direction.y) / r;
  const double forwards = helix->direction.z, widened = 1.5;
  return fabs((ring->r - r) * forwards - (ring->z - helix->at.z) * outwards) <=
         widened * (ring->half_r * fabs(forwards) + ring->half_z * fabs(outwards));
}

static int32_t add_candidate(Candidate *candidates, int32_t count, Candidate candidate) {
  int32_t place = count;
  for (; place > 0 && candidates[place - 1].path > candidate.path; place--)
    candidates[place] = candidates[place - 1];
  candidates[place] = candidate;
  return count + 1;
}

// The sensors that the tangent at the layer's surface comes close to, in the order of the path.
static int32_t find_candidates(Flight *flight, const Surface *surface) {
  const Helix *there = &flight->helix;
  const SimulatedDetector *detector = flight->event->detector;
  const double r = sqrt(squared_radius(there->at));
  const float turns =
      atan2_f32((float)there->at.y, (float)there->at.x) / (2 * PI_F32) + 2; // positive
  int32_t count = 0;
  for (int32_t i = 0; i < surface->n_rings; i++) {
    const Ring *ring = &detector->rings[surface->first_ring + i];
    if (!may_cross(ring, there, r)) continue;
    const int32_t lowest = (int32_t)(turns * (float)ring->count + 0.5f) - ring->reach;
    for (int32_t nth = 0; nth < min_i32(2 * ring->reach + 1, ring->count); nth++) {
      const int32_t number = ring->first + (lowest + nth) % ring->count * ring->stride;
      const double path = straight_path_to(there, &detector->sensors[number]);
      const double margin = fabs(there->curvature) * path * path + scattering_margin;
      if (is_over(&detector->sensors[number], plus(there->at, path, there->direction), margin))
        count = add_candidate(flight->candidates, count, (Candidate){number, path});
    }
  }
  return count;
}

// In a coil it takes the field halfway, whose radial part also turns the slope.
static void drift(Flight *flight, double path) {
  const SimulatorParams *params = flight->event->params;
  Helix *helix = &flight->helix;
  if (params->coil_length == 0) {
    advance(helix, path);
    return;
  }
  Helix halfway = *helix;
  advance(&halfway, path / 2);
  const Triple at = plus(plus(halfway.at, 1, flight->event->detector->beam_spot), -1,
                         triple_of(params->coil_centre));
  const Triple to = halfway.direction;
  const double r = fmax(sqrt(squared_radius(at)), 1e-6), squared_secant = dot(to, to);
  const CoilField b = coil_shape(params->coil_length, params->coil_radius, (float)r, (float)at.z);
  const double scale =
      params->b_field / (double)coil_shape(params->coil_length, params->coil_radius, 0, 0).bz;
  const double radial = scale * (double)b.br / r, q_over_pt = helix->curvature / helix->field;
  const double rise = path * q_over_pt * squared_secant * radial * (at.y * to.x - at.x * to.y);
  helix->field = scale * (double)b.bz - to.z * radial * (at.x * to.x + at.y * to.y);
  helix->curvature = q_over_pt * helix->field;
  helix->direction.z += rise / 2;
  advance(helix, path);
  helix->direction.z += rise / 2;
  helix->curvature *= sqrt(dot(helix->direction, helix->direction) / squared_secant);
}

static void cross_tube(Flight *flight, double radius, double material) {
  const Triple at = flight->helix.at;
  scatter(flight, material, (Triple){at.x / radius, at.y / radius, 0});
}

// False once the particle has made its half turn.
static bool cross_layer(Flight *flight, const Surface *surface, double path) {
  drift(flight, path);
  if (!(fabs(flight->helix.turned) < PI_F64)) return false;
  if (surface->material > 0) cross_tube(flight, surface->position, surface->material);
  const int32_t count = find_candidates(flight, surface);
  for (int32_t i = 0; i < count; i++) try_sensor(flight, surface, flight->candidates[i].sensor);
  return true;
}

static void cross_beam_pipe(Flight *flight) {
  const SimulatorParams *params = flight->event->params;
  const double radius = params->beam_pipe_radius, path = path_to_radius(&flight->helix, radius);
  if (isinf(path)) return;
  drift(flight, path);
  cross_tube(flight, radius, params->beam_pipe_material);
}

static double longest_drift(const Flight *flight) {
  const Triple to = flight->helix.direction;
  return flight->event->params->coil_length > 0 ? uniform_length / sqrt(dot(to, to)) : INFINITY_F64;
}

static bool is_inside(const Flight *flight) {
  const SimulatedDetector *detector = flight->event->detector;
  const Helix *helix = &flight->helix;
  return fabs(helix->turned) < PI_F64 && fabs(helix->at.z) < detector->max_z &&
         squared_radius(helix->at) < detector->max_r * detector->max_r;
}

// Visits the barrels outwards and the disks in the direction of flight, whichever comes first.
static void fly(Flight *flight) {
  const SimulatedDetector *detector = flight->event->detector;
  const Helix *helix = &flight->helix;
  const int step = helix->direction.z < 0 ? -1 : 1;
  int barrel = 0, disk = step > 0 ? 0 : detector->n_disks - 1;
  bool after_disk = false; // the next may lie beside it, and then just behind the particle
  for (;;) {
    double to_barrel = INFINITY_F64, to_disk = INFINITY_F64;
    for (; barrel < detector->n_barrels; barrel++) {
      to_barrel = path_to_radius(helix, detector->barrels[barrel].position);
      if (!isinf(to_barrel)) break;
    }
    for (; disk >= 0 && disk < detector->n_disks; disk += step) {
      const double path = (detector->disks[disk].position - helix->at.z) / helix->direction.z;
      if (!(path > 0) && !(after_disk && step * helix->direction.z > 0)) continue;
      to_disk = path;
      break;
    }
    if (isinf(to_barrel) && isinf(to_disk)) return;
    after_disk = false;
    if (fmin(to_barrel, to_disk) > 1.5 * longest_drift(flight)) {
      drift(flight, longest_drift(flight));
      if (!is_inside(flight)) return;
    } else if (to_barrel < to_disk) {
      if (!cross_layer(flight, &detector->barrels[barrel++], to_barrel)) return;
    } else {
      if (!cross_layer(flight, &detector->disks[disk], to_disk)) return;
      disk += step;
      after_disk = true;
    }
  }
}

void transport_particles(SimulatedEvent *event) {
  Flight flight = {event, .candidates = NEW(event->pool, Candidate, event->detector->n_sensors)};
  for (; flight.particle < event->n_particles; flight.particle++) {
    const SimulatedParticle *particle = &event->particles[flight.particle];
    flight.helix = (Helix){.at = particle->origin,
                           .direction.z = sinh_f64(particle->eta),
                           .curvature = particle->charge * event->params->b_field / particle->pt,
                           .field = event->params->b_field};
    sincos_f64(particle->phi, &flight.helix.direction.y, &flight.helix.direction.x);
    cross_beam_pipe(&flight);
    fly(&flight);
  }
}
