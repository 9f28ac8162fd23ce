// Checks the truth that may come with hits: their owners, particles and vertices.
#include "modules/tracking/hit_truth.h"

#include <stdlib.h>

typedef struct {
  int64_t identifier;
  int32_t row; // within the batch
} Entry;

static int by_identifier(const void *first, const void *second) {
  const Entry *a = first, *b = second;
  return (a->identifier > b->identifier) - (a->identifier < b->identifier);
}

// One event's rows, sorted by a column that must not repeat a value.
static const Entry *index_by(RfLoad *load, const RfFileTable *table, const char *name,
                             const int64_t *column, Rows rows, int32_t event) {
  const int32_t begin = rows.offsets[event], count = rows.offsets[event + 1] - begin;
  Entry *entries = NEW(load->pool, Entry, count);
  bool rising = true;
  for (int32_t i = 0; i < count; i++) {
    entries[i] = (Entry){column[begin + i], begin + i};
    rising &= i == 0 || entries[i - 1].identifier < entries[i].identifier;
  }
  if (rising) return entries;
  qsort(entries, (size_t)count, sizeof *entries, by_identifier);
  for (int32_t i = 1; i < count; i++)
    if (entries[i].identifier == entries[i - 1].identifier)
      rf_load_reject(load, table, event, max_i32(entries[i].row, entries[i - 1].row) - begin,
                     "%s %s is listed twice", name,
                     identifier_text(load->pool, entries[i].identifier));
  return entries;
}

void find_owners_in_truth(RfLoad *load, int64_t *owners) {
  HitFile hits;
  Truth truth;
  rf_load_table_aside(load, &hits_file, "hit_id", AS(HitFile, &hits));
  rf_load_table_aside(load, &truth_file, "hit_id particle", AS(Truth, &truth));
  for (int32_t event = 0; event < load->n_events; event++) {
    const Entry *index = index_by(load, &truth_file, "hit_id", truth.hit_id, truth.rows, event);
    const size_t count = (size_t)(truth.rows.offsets[event + 1] - truth.rows.offsets[event]);
    for (int32_t row = hits.rows.offsets[event]; row < hits.rows.offsets[event + 1]; row++) {
      const Entry wanted = {.identifier = hits.hit_id[row]};
      const Entry *found = bsearch(&wanted, index, count, sizeof wanted, by_identifier);
      owners[row] = found ? truth.particle[found->row] : -1;
    }
  }
}

void check_particles(RfLoad *load, const Particles *particles) {
  for (int32_t event = 0; particles->particle && event < load->n_events; event++)
    index_by(load, &particles_file, "particle", particles->particle, particles->rows, event);
}

static void subtract(float *values, Rows rows, float origin) {
  for (int32_t row = 0; values && origin != 0 && row < rows.count; row++) values[row] -= origin;
}

void centre_truth(Particles *particles, TrueVertices *vertices, Vector origin) {
  subtract(particles->vx, particles->rows, origin.x);
  subtract(particles->vy, particles->rows, origin.y);
  subtract(particles->vz, particles->rows, origin.z);
  subtract(vertices->x, vertices->rows, origin.x);
  subtract(vertices->y, vertices->rows, origin.y);
  subtract(vertices->z, vertices->rows, origin.z);
}
