// The pixel simulator's parts: geometry.c builds the sensors, collisions.c makes the particles,
// transport.c takes them through the sensors, clusters.c turns crossings into hits, and
// simulator.c hands all of it over as tables. Positions are relative to the beam spot.
#pragma once

#include "modules/tracking/hit_files.h"
#include "recoflow/random.h"

extern const RfSimulator pixel_simulator;

// ---- Parameters ----

// What a layer's sensors may have of their own; 0 stands for the simulator's value.
typedef struct {
  double resolution_x, resolution_y, material;
} SensorDesign;

typedef struct {
  SensorDesign sensor;
  double radius, stagger, spacing, width, length;
  int32_t ladders, modules;
} BarrelDesign;

typedef struct {
  double radius, z_offset, stagger, tilt, blade_angle, width, length;
  int32_t modules;
} RingDesign;

typedef struct {
  SensorDesign sensor;
  double z;
  RfInts rings; // positions in SimulatorParams.rings
} DiskDesign;

typedef struct {
  double radius, material;
} SupportDesign;

typedef struct {
  RfRecords barrels, rings, disks, supports;
  double b_field, material_loss;
  float coil_length, coil_radius;
  RfFloats coil_centre;
  double sensor_material, beam_pipe_radius, beam_pipe_material;
  double sensor_thickness, pitch_x, pitch_y, charge_per_cm, resolution_x, resolution_y;
  double hit_efficiency, noise_per_hit, secondaries_per_hit, secondary_pt, secondary_spread;
  double beam_sigma_xy, beam_sigma_z;
  double pileup, pileup_density, signal_density, generated_max_eta, generated_min_pt, mean_pt;
  int32_t pt_falloff, jets;
  double jet_particles, jet_particle_pt, jet_width, jet_max_eta;
  double charge_spread, readout_threshold;
  const float *vcal_gain, *vcal_offset;
} SimulatorParams;

// Where those of the simulators of raw data, of fired pixels and of hits begin. All go to the end.
enum { RAW_PARAMS = 0, FIRED_PIXEL_PARAMS = 2, HIT_PARAMS = 4 };
extern const RfParam pixel_simulator_params[];

// ---- Geometry ----

typedef struct {
  double x, y, z;
} Triple;

static inline Triple triple_of(RfFloats xyz) {
  return (Triple){(double)xyz.items[0], (double)xyz.items[1], (double)xyz.items[2]};
}

static inline double dot(Triple a, Triple b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// a + factor b
static inline Triple plus(Triple a, double factor, Triple b) {
  return (Triple){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

typedef struct {
  Triple centre, axis_x, axis_y, normal;
  double half_x, half_y;
  SensorDesign design; // with the simulator's values filled in
  int32_t layer;
} Sensor;

// Sensors evenly spaced around the beam, the first at azimuth 0. A barrel is a row of rings too.
typedef struct {
  int32_t first, stride, count; // in the sensors
  int32_t reach;                // how many places from the nearest sensor a track may still hit one
  double r, z, half_r, half_z;  // a box around all of them
} Ring;

// A layer as a cylinder or a plane, near which its sensors lie.
typedef struct {
  double position; // radius or z
  int32_t first_sensor, n_sensors, first_ring, n_rings;
  double material; // of a support, which has no sensors
} Surface;

typedef struct {
  int n_sensors, n_rings, n_barrels, n_disks;
  Sensor *sensors; // a module's number is its position here
  Ring *rings;
  Surface *barrels, *disks; // by rising position
  Triple beam_spot;
  double max_r, max_z; // of all sensors
} SimulatedDetector;

void build_detector(RfPool *pool, const SimulatorParams *params, RfRecords layers,
                    SimulatedDetector *detector);

// ---- An event ----

typedef struct {
  Triple origin;
  double pt, eta, phi;
  int32_t charge, vertex, n_hits;
  bool secondary;
} SimulatedParticle;

// Where and how a particle passes through a sensor, in the sensor's frame.
typedef struct {
  double x, y;
  double slope_x, slope_y; // per unit of depth
} Crossing;

typedef struct {
  Crossing crossing;
  int32_t sensor;
  int32_t particle; // -1 for noise
  float x_local, y_local;
  int16_t size_x, size_y;
  int32_t charge;
} SimulatedHit;

typedef struct {
  RfPool *pool;
  const SimulatorParams *params;
  const SimulatedDetector *detector;
  Random random;
  int n_vertices, n_particles, n_hits;
  Triple *vertices;
  SimulatedParticle *particles;
  SimulatedHit *hits;
} SimulatedEvent;

void generate_collisions(SimulatedEvent *event);
void generate_secondary(SimulatedEvent *event, int32_t parent, Triple origin, Triple direction);

// Follows every particle, the secondaries that arise on the way included.
void transport_particles(SimulatedEvent *event);

void record_crossing(SimulatedEvent *event, int32_t particle, int32_t sensor, Crossing crossing);
void record_noise(SimulatedEvent *event, const Surface *surface);

// ---- For the simulators of fired pixels too, whose state begins with the detector ----

ModuleFile simulate_modules(RfSimulation *simulation); // builds the detector
SimulatedEvent simulate_crossings(RfSimulation *simulation, uint64_t seed, int64_t number);
void put_truth(RfSimulation *simulation, const SimulatedEvent *event);
