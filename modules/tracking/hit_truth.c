// Checks the truth that may come with hits: their owners, particles and vertices.
#include "modules/tracking/hit_truth.h"

#include <stdlib.h>

#include "modules/tracking/hit_geometry.h"
#include "modules/tracking/hit_loading.h"

typedef struct {
  int64_t identifier;
  int32_t row; // within the batch
} Entry;

static int by_identifier(const void *first, const void *second) {
  const Entry *a = first, *b = second;
  return (a->identifier > b->identifier) - (a->identifier < b->identifier);
}

// One event's rows, sorted by a column.
static const Entry *index_by(RfLoad *load, const int64_t *column, Rows rows, int32_t event) {
  const int32_t begin = rows.offsets[event], count = rows.offsets[event + 1] - begin;
  Entry *entries = NEW(load->pool, Entry, count);
  bool rising = true;
  for (int32_t i = 0; i < count; i++) {
    entries[i] = (Entry){column[begin + i], begin + i};
    rising &= i == 0 || entries[i - 1].identifier <= entries[i].identifier;
  }
  if (!rising) qsort(entries, (size_t)count, sizeof *entries, by_identifier);
  return entries;
}

// Of the particles that made one hit together, the lowest identifier owns it, whatever the order.
static int64_t owner_among(const Truth *truth, const Entry *begin, const Entry *end,
                           const Entry *found) {
  while (found > begin && found[-1].identifier == found->identifier) found--;
  int64_t owner = truth->particle[found->row];
  for (const Entry *other = found; other < end && other->identifier == found->identifier; other++)
    if (truth->particle[other->row] < owner) owner = truth->particle[other->row];
  return owner;
}

void find_owners_in_truth(RfLoad *load, int64_t *owners) {
  HitFile hits;
  Truth truth;
  rf_load_table_aside(load, &hits_file, "hit_id", AS(HitFile, &hits));
  rf_load_table_aside(load, &truth_file, "hit_id particle", AS(Truth, &truth));
  for (int32_t event = 0; event < load->n_events; event++) {
    const Entry *index = index_by(load, truth.hit_id, truth.rows, event);
    const size_t count = (size_t)(truth.rows.offsets[event + 1] - truth.rows.offsets[event]);
    for (int32_t row = hits.rows.offsets[event]; row < hits.rows.offsets[event + 1]; row++) {
      const Entry wanted = {.identifier = hits.hit_id[row]};
      const Entry *found = bsearch(&wanted, index, count, sizeof wanted, by_identifier);
      owners[row] = found ? owner_among(&truth, index, index + count, found) : -1;
    }
  }
}

static void check_particles(RfLoad *load, const ParticleFile *particles) {
  for (int32_t event = 0; particles->particle && event < load->n_events; event++) {
    const int32_t *offsets = particles->rows.offsets + event;
    const Entry *index = index_by(load, particles->particle, particles->rows, event);
    for (int32_t i = 1; i < offsets[1] - offsets[0]; i++)
      if (index[i].identifier == index[i - 1].identifier)
        rf_load_reject(
            load, &particles_file, event, max_i32(index[i].row, index[i - 1].row) - offsets[0],
            "particle %s is listed twice", identifier_text(load->pool, index[i].identifier));
  }
}

// By the Particle Data Group's numbering: the digits of a hadron are its quarks, of which even ones
// have +2/3 and odd ones -1/3, and those of a nucleus are 10LZZZAAAI.
static float charge_of(int32_t pdg) {
  static const int thirds[10] = {0, -1, 2, -1, 2, -1, 2, -1, 2, 0};
  const int64_t number = llabs(pdg);
  const int first = (int)(number / 1000 % 10), second = (int)(number / 100 % 10),
            third = (int)(number / 10 % 10);
  int charge = thirds[first] + thirds[second] + thirds[third];
  if (number >= 1000000000)
    charge = 3 * (int)(number / 10000 % 1000);
  else if (first == 0 && second > 0)
    charge = (thirds[second] - thirds[third]) * (second % 2 ? -1 : 1);
  else if (first == 0) {
    const int64_t kind = number % 100;
    charge = kind < 10   ? thirds[kind]
             : kind < 19 ? -3 * (int)(kind % 2)
                         : 3 * (kind == 24 || kind == 37);
  }
  return (float)(pdg < 0 ? -charge : charge) / 3;
}

static void load_charges(RfLoad *load, int8_t **member) {
  ParticleFile file;
  rf_load_table_aside(load, &particles_file, "charge pdg", AS(ParticleFile, &file));
  if (!file.charge && !file.pdg) return;
  int8_t *charges = rf_load_buffer(load, member, file.rows.count, sizeof *charges);
  const float rounding = 0.01f;
  bool has_quarks = false;
  for (int32_t row = 0; row < file.rows.count; row++) {
    const float charge = file.charge ? file.charge[row] : charge_of(file.pdg[row]);
    const float whole = fabsf(charge) <= INT8_MAX ? rintf(charge) : charge;
    const bool is_whole = fabsf(charge - whole) < rounding;
    charges[row] = (int8_t)(is_whole && fabsf(whole) <= INT8_MAX ? whole : 0);
    has_quarks |= !is_whole;
  }
  if (load->inspecting && has_quarks && !rf_load_wants(load, HITS_OUT, "particle"))
    rf_load_warn(load,
                 "`particles` has quarks, so it may be a generator's whole record, whose decayed "
                 "particles would count as missed; keep the final ones with "
                 "tables.particles.where, as in {status: 1}");
}

static void subtract(float *values, Rows rows, float origin) {
  for (int32_t row = 0; values && origin != 0 && row < rows.count; row++) values[row] -= origin;
}

static void centre_truth(ParticleFile *particles, TrueVertices *vertices, Vector origin) {
  subtract(particles->vx, particles->rows, origin.x);
  subtract(particles->vy, particles->rows, origin.y);
  subtract(particles->vz, particles->rows, origin.z);
  subtract(vertices->x, vertices->rows, origin.x);
  subtract(vertices->y, vertices->rows, origin.y);
  subtract(vertices->z, vertices->rows, origin.z);
}

void load_truth(RfLoad *load, TruthPorts ports, LoadedTruth *truth) {
  if (rf_load_wants(load, ports.particles, "*")) {
    rf_load_table(load, &particles_file,
                  "particle pt eta phi px py pz vx vy vz secondary vertex n_hits",
                  AS(ParticleFile, &truth->particles));
    load_charges(load, &truth->charges);
  }
  if (rf_load_wants(load, ports.vertices, "*"))
    rf_load_table(load, &true_vertices_file, "*", AS(TrueVertices, &truth->vertices));
  check_particles(load, &truth->particles);
  centre_truth(&truth->particles, &truth->vertices, ((const HitsState *)load->state)->origin);
}

void omit_what_is_missing(RfSetup *setup, int output, const RfFileTable *table) {
  if (!rf_setup_events_have(setup, table, NULL)) rf_setup_omit(setup, output, NULL);
  for (int column = 0; column < table->type->n_columns; column++) {
    const char *name = table->type->columns[column].name;
    const bool from_pdg = rf_same_text(name, "pdg") || (rf_same_text(name, "charge") &&
                                                        rf_setup_events_have(setup, table, "pdg"));
    if (!from_pdg && !rf_setup_events_have(setup, table, name)) rf_setup_omit(setup, output, name);
  }
}

void omit_missing_truth(RfSetup *setup, TruthPorts ports) {
  omit_what_is_missing(setup, ports.particles, &particles_file);
  omit_what_is_missing(setup, ports.vertices, &true_vertices_file);
}

void output_truth(RfWork *work, TruthPorts ports, LoadedTruth truth) {
  const ParticleFile *file = &truth.particles;
  Particles particles = {file->rows, file->particle, file->pt,        file->eta,     file->phi,
                         file->px,   file->py,       file->pz,        truth.charges, file->vx,
                         file->vy,   file->vz,       file->secondary, file->vertex,  file->n_hits};
  if (particles.rows.offsets) rf_work_output(work, ports.particles, AS(Particles, &particles));
  if (truth.vertices.rows.offsets)
    rf_work_output(work, ports.vertices, AS(TrueVertices, &truth.vertices));
}
