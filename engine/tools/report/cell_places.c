#include "engine/tools/report/cell_places.h"

#include "recoflow/calo.h"
#include "recoflow/pf.h"

typedef struct {
  const char *layer;
  float eta, phi;
  float eta_width, phi_width; // NaN until a neighbour tells
} Place;

// A geometry need not give sizes, so a cell is as wide as the step to the nearest cell beside it.
static void fit_beside(Place *place, float eta, float phi) {
  const float eta_step = fabsf(eta - place->eta);
  const float phi_step = fabsf(wrap_angle_f32(phi - place->phi));
  if (eta_step > phi_step)
    place->eta_width = fminf(place->eta_width, eta_step);
  else
    place->phi_width = fminf(place->phi_width, phi_step);
}

// NULL if the source has none, or if no node asked for a lazy one.
static const void *constant_of(const Node *source, const char *type) {
  for (int i = 0; i < source->n_constants; i++)
    if (rf_same_text(source->constants[i]->type, type) && !source->constants[i]->make)
      return source->constants[i]->value;
  return NULL;
}

static const char *const *sampling_names(const Node *source) {
  const RfParam *param = source->module->params;
  while (!rf_same_text(param->name, "samplings")) param++;
  return ((const RfRecords *)((const char *)source->setup.params + param->offset))->names;
}

static bool fit_to_kinds(Place *place, const CaloCell *cells, const Neighbours *neighbours,
                         int32_t cell, int kinds) {
  bool found = false;
  for (int32_t entry = neighbours->starts[cell]; entry < neighbours->starts[cell + 1]; entry++) {
    if (!(neighbours->kinds[entry] & kinds)) continue;
    fit_beside(place, cells[neighbours->cells[entry]].eta, cells[neighbours->cells[entry]].phi);
    found = true;
  }
  return found;
}

static Place *calo_places(RfPool *pool, const Node *source, int32_t *count) {
  enum { SIDES = 1 << PREV_IN_PHI | 1 << NEXT_IN_PHI | 1 << PREV_IN_ETA | 1 << NEXT_IN_ETA };
  const CaloGeometry *geometry = constant_of(source, "CaloGeometry");
  const CaloNeighbours *neighbours = constant_of(source, "CaloNeighbours");
  const char *const *names = sampling_names(source);
  const CaloCell *cells = geometry->cells;
  *count = geometry->readout.is_flat ? 0 : geometry->readout.n_cells;
  Place *places = NEW(pool, Place, *count);
  for (int32_t cell = 0; cell < *count; cell++) {
    places[cell] =
        (Place){names[sampling_record(geometry, cell)], cells[cell].eta, cells[cell].phi, NAN, NAN};
    if (!neighbours) continue;
    // The cells of a forward calorimeter are in no grid of eta and phi, and have only corners.
    if (!fit_to_kinds(&places[cell], cells, neighbours, cell, SIDES))
      fit_to_kinds(&places[cell], cells, neighbours, cell, 1 << CORNERS_2D);
  }
  return places;
}

static Place *pf_places(RfPool *pool, const Node *source, int32_t *count) {
  const PfGeometry *geometry = constant_of(source, "PfGeometry");
  const PfLayers *layers = constant_of(source, "PfLayers");
  const PfCell *cells = geometry->host_cells;
  *count = geometry->n_cells;
  Place *places = NEW(pool, Place, *count);
  for (int32_t cell = 0; cell < *count; cell++) {
    places[cell] =
        (Place){layers->names[cells[cell].layer], cells[cell].eta, cells[cell].phi, NAN, NAN};
    for (int side = 0; side < N_SIDES; side++) {
      const int32_t other = geometry->neighbours[cell].of_kind[side];
      if (other >= 0) fit_beside(&places[cell], cells[other].eta, cells[other].phi);
    }
  }
  return places;
}

static const Place *places_of(RfPool *pool, const Product *cells, int32_t *count) {
  const Node *source = source_of(cells->node);
  const char *table = cells->type->name, *module = source->module->name;
  if (rf_same_text(table, "calo_readout") && rf_same_text(module, "cells"))
    return calo_places(pool, source, count);
  if (rf_same_text(table, "pf_rechits") && rf_same_text(module, "rechits"))
    return pf_places(pool, source, count);
  *count = 0;
  return NULL;
}

void store_cell_places(RfPool *pool, sqlite3 *db, const Graph *graph) {
  db_execute(db, "SAVEPOINT places; CREATE TABLE cell_places(node TEXT, cell INTEGER, layer, eta,"
                 " phi, eta_width, phi_width, PRIMARY KEY(node, cell)) WITHOUT ROWID");
  sqlite3_stmt *insert =
      db_prepare(pool, db, "INSERT INTO cell_places VALUES(?, ?, ?, ?, ?, ?, ?)");
  for (int i = 0; i < graph->n_stored; i++) {
    const Product *cells = graph->stored[i].product;
    int32_t count;
    const Place *place = places_of(pool, cells, &count);
    for (int32_t cell = 0; cell < count; cell++, place++)
      DB_RUN(insert, SQL_TEXT(cells->node->name),
             SQL_INT(cells->identifiers ? cells->identifiers->values[cell] : cell),
             SQL_TEXT(place->layer), SQL_REAL((double)place->eta), SQL_REAL((double)place->phi),
             SQL_REAL((double)place->eta_width), SQL_REAL((double)place->phi_width));
  }
  db_execute(db, "RELEASE places");
}
