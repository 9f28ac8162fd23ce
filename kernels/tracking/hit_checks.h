// Finds each hit's layer and module, and the hits that have neither or are otherwise unsound.
#pragma once

#include "recoflow/launch.h"

// A layer has one of these for each volume_id with each layer_id that files may call it by.
typedef struct {
  int32_t layer, volume_id, layer_id;
  bool any_volume_id, any_layer_id;
} LayerName;

typedef struct {
  int64_t identifier;
  int32_t scope; // its layer, if each may number its modules afresh; otherwise 0
  int32_t layer; // -1 if the geometry does not say
  int32_t row;   // in the file
} KnownModule;

typedef struct {
  int32_t n_layers, n_names;
  const LayerName *names;
  bool scoped;                // layers have identifiers, so modules' scopes count
  int32_t n_modules;          // 0 without a geometry
  const KnownModule *modules; // by scope and identifier; a position here is a `sensor`
} DetectorIndex;

// The layer with a row's identifiers, or -1. A column that no layer asks for may be NULL.
FORMULA int32_t layer_with_ids(const DetectorIndex *index, const int32_t *volume_ids,
                               const int32_t *layer_ids, int32_t row) {
  for (const LayerName *name = index->names; name < index->names + index->n_names; name++)
    if ((!volume_ids || name->any_volume_id || name->volume_id == volume_ids[row]) &&
        (!layer_ids || name->any_layer_id || name->layer_id == layer_ids[row]))
      return name->layer;
  return -1;
}

FORMULA int compare_module(const KnownModule *module, int32_t scope, int64_t identifier) {
  if (module->scope != scope) return module->scope - scope;
  return (module->identifier > identifier) - (module->identifier < identifier);
}

// -1 if the geometry lacks it. A right guess spares the search.
FORMULA int32_t find_sensor(const DetectorIndex *index, int32_t layer, int64_t module,
                            int64_t guess) {
  const int32_t scope = index->scoped ? layer : 0;
  if (guess >= 0 && guess < index->n_modules &&
      !compare_module(&index->modules[guess], scope, module))
    return (int32_t)guess;
  int32_t low = 0;
  for (int32_t count = index->n_modules; count > 1; count -= count / 2)
    if (compare_module(&index->modules[low + count / 2], scope, module) <= 0) low += count / 2;
  return compare_module(&index->modules[low], scope, module) ? -1 : low;
}

typedef struct {
  Rows rows;
  DetectorIndex index;
  bool by_identifiers;
  const int32_t *volume_id, *layer_id, *layer; // the input's columns, or NULL
  const int64_t *module;
  int16_t *layers;
  int32_t *sensors; // NULL unless the hits have modules and there is a geometry
  int32_t *first_bad;
} LocationArgs;

typedef enum { HIT_FOUND, HIT_IN_NO_LAYER, HIT_ON_NO_MODULE, HIT_IN_WRONG_LAYER } HitFault;

typedef struct {
  int32_t layer, sensor; // -1 if they are not known
  HitFault fault;
} HitPlace;

// `before` is the sensor of a nearby hit.
FORMULA HitPlace place_of_hit(const LocationArgs *args, int32_t row, int32_t before) {
  const DetectorIndex *index = &args->index;
  HitPlace place = {-1, -1, HIT_FOUND};
  if (args->by_identifiers)
    place.layer = layer_with_ids(index, args->volume_id, args->layer_id, row);
  else if (args->layer)
    place.layer = args->layer[row];
  if ((args->by_identifiers || args->layer) && (place.layer < 0 || place.layer >= index->n_layers))
    place.fault = HIT_IN_NO_LAYER;
  if (place.fault || !args->sensors) return place;

  const int64_t module = args->module[row];
  const bool again = before >= 0 && index->modules[before].identifier == module;
  place.sensor = find_sensor(index, place.layer, module, again ? before : module);
  const int32_t known = place.sensor < 0 ? -1 : index->modules[place.sensor].layer;
  if (place.sensor < 0)
    place.fault = HIT_ON_NO_MODULE;
  else if (place.layer >= 0 && known >= 0 && place.layer != known)
    place.fault = HIT_IN_WRONG_LAYER;
  else
    place.layer = max_i32(place.layer, known);
  return place;
}

KERNEL_SIGNATURE(locate_hits, LocationArgs); // for each event

typedef struct {
  Rows rows;
  const float *var_x, *var_y; // each may be NULL, as may the next
  int32_t *charge;
  int32_t *first_bad;
} MeasurementArgs;

// For each event. A bad row has a negative variance. Charges are saturated.
KERNEL_SIGNATURE(check_measurements, MeasurementArgs);
