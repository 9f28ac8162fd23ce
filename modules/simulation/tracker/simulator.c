// Hands the simulated detector and events to the hits source, as the tables that it reads.
#include "modules/simulation/tracker/simulator.h"
#include "recoflow/team.h"

enum { PIXEL_STREAM = 0x706978 }; // apart from the other simulators' random numbers

static const Layer *layer_of(const RfSimulation *simulation, const Sensor *sensor) {
  const HitsParams *source = simulation->source_params;
  return (const Layer *)source->layers.items + sensor->layer;
}

// `columns`, and the identifiers too if the source finds layers by them.
static const char *with_layer_ids(const RfSimulation *simulation, const char *columns) {
  const SimulatedDetector *detector = simulation->state;
  const Layer *layer = layer_of(simulation, &detector->sensors[0]);
  if (!layer->volume_id.count && !layer->layer_id.count) return columns;
  return rf_text(simulation->pool, "%s volume_id layer_id", columns);
}

static int32_t one_of(RfInts identifiers) { return identifiers.count ? identifiers.items[0] : 0; }

// A position of a hit or of the truth, as the source expects it in files.
static Triple in_files(const RfSimulation *simulation, Triple at) {
  const HitsParams *source = simulation->source_params;
  const SimulatedDetector *detector = simulation->state;
  return source->relative_to_beam ? at : plus(at, 1, detector->beam_spot);
}

// The sensors are centred on the beam spot, wherever that is.
ModuleFile simulate_modules(RfSimulation *simulation) {
  const HitsParams *source = simulation->source_params;
  build_detector(simulation->pool, simulation->params, source->layers, simulation->state);
  SimulatedDetector *detector = simulation->state;
  detector->beam_spot = triple_of(source->beam_spot);
  ModuleFile table;
  rf_allocate_view(simulation->pool, modules_file.type,
                   with_layer_ids(simulation, "module layer x y z r_xx r_xy r_xz r_yx r_yy r_yz"),
                   detector->n_sensors, AS(ModuleFile, &table));
  for (int32_t row = 0; row < detector->n_sensors; row++) {
    const Sensor *sensor = &detector->sensors[row];
    const Triple centre = plus(sensor->centre, 1, detector->beam_spot);
    table.module[row] = row;
    table.layer[row] = sensor->layer;
    table.x[row] = (float)centre.x;
    table.y[row] = (float)centre.y;
    table.z[row] = (float)centre.z;
    table.r_xx[row] = (float)sensor->axis_x.x;
    table.r_xy[row] = (float)sensor->axis_x.y;
    table.r_xz[row] = (float)sensor->axis_x.z;
    table.r_yx[row] = (float)sensor->axis_y.x;
    table.r_yy[row] = (float)sensor->axis_y.y;
    table.r_yz[row] = (float)sensor->axis_y.z;
    if (!table.layer_id) continue;
    table.volume_id[row] = one_of(layer_of(simulation, sensor)->volume_id);
    table.layer_id[row] = one_of(layer_of(simulation, sensor)->layer_id);
  }
  return table;
}

static void make_geometry(RfSimulation *simulation) {
  const ModuleFile modules = simulate_modules(simulation);
  rf_simulation_put(simulation, &modules_file, AS(ModuleFile, &modules));
}

static void put_vertices(RfSimulation *simulation, const SimulatedEvent *event) {
  TrueVertices table;
  rf_allocate_view(simulation->pool, true_vertices_file.type, "*", event->n_vertices,
                   AS(TrueVertices, &table));
  for (int32_t row = 0; row < event->n_vertices; row++) {
    const Triple at = in_files(simulation, event->vertices[row]);
    table.vertex[row] = row;
    table.x[row] = (float)at.x;
    table.y[row] = (float)at.y;
    table.z[row] = (float)at.z;
  }
  rf_simulation_put(simulation, &true_vertices_file, AS(TrueVertices, &table));
}

// Keeps the particles that left a hit, and numbers them afresh.
static void drop_unseen_particles(SimulatedEvent *event) {
  int32_t *numbers = NEW(event->pool, int32_t, event->n_particles), kept = 0;
  for (int32_t i = 0; i < event->n_particles; i++) {
    numbers[i] = kept;
    if (event->particles[i].n_hits > 0) event->particles[kept++] = event->particles[i];
  }
  event->n_particles = kept;
  for (int32_t i = 0; i < event->n_hits; i++)
    if (event->hits[i].particle >= 0) event->hits[i].particle = numbers[event->hits[i].particle];
}

static void put_particles(RfSimulation *simulation, const SimulatedEvent *event) {
  ParticleFile table;
  rf_allocate_view(simulation->pool, particles_file.type,
                   "particle pt eta phi charge vx vy vz secondary vertex", event->n_particles,
                   AS(ParticleFile, &table));
  for (int32_t row = 0; row < event->n_particles; row++) {
    const SimulatedParticle *particle = &event->particles[row];
    const Triple origin = in_files(simulation, particle->origin);
    table.particle[row] = row;
    table.pt[row] = (float)particle->pt;
    table.eta[row] = (float)particle->eta;
    table.phi[row] = (float)particle->phi;
    table.charge[row] = (float)particle->charge;
    table.vx[row] = (float)origin.x;
    table.vy[row] = (float)origin.y;
    table.vz[row] = (float)origin.z;
    table.secondary[row] = particle->secondary;
    table.vertex[row] = particle->vertex;
  }
  rf_simulation_put(simulation, &particles_file, AS(ParticleFile, &table));
}

static void fill_hit(const RfSimulation *simulation, const SimulatedHit *hit, const HitFile *table,
                     int32_t row) {
  const Sensor *sensor = &((const SimulatedDetector *)simulation->state)->sensors[hit->sensor];
  Triple at = plus(sensor->centre, (double)hit->x_local, sensor->axis_x);
  at = in_files(simulation, plus(at, (double)hit->y_local, sensor->axis_y));
  table->x[row] = (float)at.x;
  table->y[row] = (float)at.y;
  table->z[row] = (float)at.z;
  table->layer[row] = sensor->layer;
  table->module[row] = hit->sensor;
  table->x_local[row] = hit->x_local;
  table->y_local[row] = hit->y_local;
  table->var_x[row] = (float)(sensor->design.resolution_x * sensor->design.resolution_x);
  table->var_y[row] = (float)(sensor->design.resolution_y * sensor->design.resolution_y);
  table->size_x[row] = hit->size_x;
  table->size_y[row] = hit->size_y;
  table->charge[row] = hit->charge;
  table->particle[row] = hit->particle;
  if (!table->layer_id) return;
  table->volume_id[row] = one_of(layer_of(simulation, sensor)->volume_id);
  table->layer_id[row] = one_of(layer_of(simulation, sensor)->layer_id);
}

// In the order of their modules, as a detector is read out.
static void put_hits(RfSimulation *simulation, const SimulatedEvent *event) {
  int32_t *next_row = NEW(event->pool, int32_t, event->detector->n_sensors);
  for (int32_t i = 0; i < event->n_hits; i++) next_row[event->hits[i].sensor]++;
  group_scan(next_row, event->detector->n_sensors, 0);
  HitFile table;
  rf_allocate_view(simulation->pool, hits_file.type,
                   with_layer_ids(simulation, "x y z layer module x_local y_local var_x var_y "
                                              "size_x size_y charge particle"),
                   event->n_hits, AS(HitFile, &table));
  for (int32_t i = 0; i < event->n_hits; i++)
    fill_hit(simulation, &event->hits[i], &table, next_row[event->hits[i].sensor]++);
  rf_simulation_put(simulation, &hits_file, AS(HitFile, &table));
}

SimulatedEvent simulate_crossings(RfSimulation *simulation, uint64_t seed, int64_t number) {
  SimulatedEvent event = {simulation->pool, simulation->params, simulation->state,
                          .random = random_stream(seed, (uint64_t)number, PIXEL_STREAM)};
  generate_collisions(&event);
  transport_particles(&event);
  drop_unseen_particles(&event);
  return event;
}

void put_truth(RfSimulation *simulation, const SimulatedEvent *event) {
  put_vertices(simulation, event);
  put_particles(simulation, event);
}

static void make_event(RfSimulation *simulation, uint64_t seed, int64_t number) {
  const SimulatedEvent event = simulate_crossings(simulation, seed, number);
  put_truth(simulation, &event);
  put_hits(simulation, &event);
}

const RfSimulator pixel_simulator = {pixel_simulator_params + HIT_PARAMS, sizeof(SimulatorParams),
                                     sizeof(SimulatedDetector), make_geometry, make_event};
