#include "kernels/tracking/hits.h"

#include "recoflow/team.h"

#define DERIVED(column) (args->hits.column && args->hits.column != args->given.column)

// centre + x_local axis_x + y_local axis_y - beam spot
FORMULA Vector global_position(const ModuleFrame *frame, float x_local, float y_local,
                               Vector beam) {
  const Vector position = {
      frame->centre.x + x_local * frame->axis_x.x + y_local * frame->axis_y.x - beam.x,
      frame->centre.y + x_local * frame->axis_x.y + y_local * frame->axis_y.y - beam.y,
      frame->centre.z + x_local * frame->axis_x.z + y_local * frame->axis_y.z - beam.z};
  return position;
}

STEP void identify_hit(const HitsArgs *args, int32_t event, int32_t layer, int32_t row) {
  const Hits *hits = &args->hits;
  const int32_t in_event = row - hits->rows.offsets[event];
  int32_t sensor = in_event, number = -1; // without modules, no two hits share one
  const int64_t *identifiers = NULL;
  if (args->narrow_sensor || args->sensor) {
    sensor = args->narrow_sensor ? args->narrow_sensor[row] : args->sensor[row];
    number = args->module_numbers ? args->module_numbers[sensor] : sensor;
    identifiers = args->module_ids;
  }
  if (args->given.module) number = (int32_t)args->given.module[row];
  if (DERIVED(module)) hits->module[row] = identifiers ? identifiers[sensor] : number;
  hits->sensor[row] = sensor;
  hits->module_number[row] = number;
  hits->event_row[row] = event;
  hits->layer[row] = (int16_t)layer;
  if (DERIVED(hit)) hits->hit[row] = in_event;
}

STEP void place_hit(const HitsArgs *args, int32_t row) {
  const Hits *hits = &args->hits, *given = &args->given;
  Vector position;
  if (given->x) {
    position.x = given->x[row] - args->origin.x;
    position.y = given->y[row] - args->origin.y;
    position.z = given->z[row] - args->origin.z;
  } else {
    position = global_position(&args->frames[hits->sensor[row]], given->x_local[row],
                               given->y_local[row], args->beam_spot);
  }
  hits->x[row] = position.x;
  hits->y[row] = position.y;
  hits->z[row] = position.z;
}

STEP void project_hit(const HitsArgs *args, int32_t row) {
  const Hits *hits = &args->hits;
  const ModuleFrame *frame = &args->frames[hits->sensor[row]];
  const Vector offset = {hits->x[row] + args->beam_spot.x - frame->centre.x,
                         hits->y[row] + args->beam_spot.y - frame->centre.y,
                         hits->z[row] + args->beam_spot.z - frame->centre.z};
  if (DERIVED(x_local)) hits->x_local[row] = dot_product(offset, frame->axis_x);
  if (DERIVED(y_local)) hits->y_local[row] = dot_product(offset, frame->axis_y);
}

STEP void describe_cluster(const HitsArgs *args, const Layer *layer, int32_t row) {
  const Hits *hits = &args->hits;
  if (DERIVED(var_x)) hits->var_x[row] = layer->sigma_x * layer->sigma_x;
  if (DERIVED(var_y)) hits->var_y[row] = layer->sigma_y * layer->sigma_y;
  if (DERIVED(size_x)) hits->size_x[row] = UNKNOWN_SIZE;
  if (DERIVED(size_y)) hits->size_y[row] = UNKNOWN_SIZE;
  const uint32_t word = args->charge_and_status ? args->charge_and_status[row] : 0;
  if (DERIVED(charge)) hits->charge[row] = (int32_t)(word & MAX_CHARGE);
  if (DERIVED(status)) hits->status[row] = (uint8_t)(word >> CHARGE_BITS);
}

// Each loop gives a row to the same thread, which may so read what an earlier loop wrote.
STEP void complete_layer(const HitsArgs *args, int32_t item) {
  const Hits *hits = &args->hits;
  const int32_t event = item / args->n_layers, layer = item % args->n_layers;
  const int32_t begin = args->layer_starts[item], end = args->layer_starts[item + 1];
  FOR_GROUP (row, begin, end) identify_hit(args, event, layer, row);
  if (DERIVED(x))
    FOR_GROUP (row, begin, end) place_hit(args, row);
  FOR_GROUP (row, begin, end)
    hits->r[row] = sqrtf(hits->x[row] * hits->x[row] + hits->y[row] * hits->y[row]);
  if (DERIVED(iphi))
    FOR_GROUP (row, begin, end) hits->iphi[row] = iphi_of(hits->x[row], hits->y[row]);
  if (DERIVED(x_local) || DERIVED(y_local))
    FOR_GROUP (row, begin, end) project_hit(args, row);
  if (DERIVED(var_x) || DERIVED(var_y) || DERIVED(size_x) || DERIVED(size_y) || DERIVED(charge) ||
      DERIVED(status))
    FOR_GROUP (row, begin, end) describe_cluster(args, &args->layers[layer], row);
}

GROUP_KERNEL(complete_hits, HitsArgs, complete_layer, 512)
