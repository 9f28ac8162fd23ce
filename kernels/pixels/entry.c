#include "kernels/pixels/entry.h"

#include "recoflow/team.h"

STEP void enter_event(const EntryArgs *args, int32_t event) {
  const LocationArgs *location = &args->location;
  const EnteredPixels *pixels = &args->pixels;
  HitPlace place = {-1, -1, HIT_FOUND};
  FOR_GROUP (i, location->rows.offsets[event], location->rows.offsets[event + 1]) {
    place = place_of_hit(location, i, place.sensor);
    const int32_t charge = place.fault ? -1 : whole_charge(args->charge[i], args->charge_scale);
    pixels->sensor[i] = place.sensor;
    pixels->row[i] = (uint16_t)args->row[i];
    pixels->column[i] = (uint16_t)args->column[i];
    pixels->charge[i] = charge;
    if (place.fault == HIT_IN_NO_LAYER && args->skip_other_layers) continue;
    if (charge < 0 || !is_within(args->row[i], args->sizes[place.sensor].n_rows) ||
        !is_within(args->column[i], args->sizes[place.sensor].n_columns))
      atomic_min_i32(location->first_bad, i);
  }
}

GROUP_KERNEL(enter_pixels, EntryArgs, enter_event, 1024)

STEP void name_module(const NamingArgs *args, int32_t row) {
  const int32_t sensor = args->sensor[row];
  if (args->layer)
    args->layer[row] = (int16_t)(sensor < 0 ? -1 : args->geometry.modules[sensor].layer);
  if (args->module) args->module[row] = sensor < 0 ? -1 : args->geometry.identifiers[sensor];
  if (args->n_skipped && sensor < 0) atomic_count_i64(&args->n_skipped[event_of(args->rows, row)]);
}

ITEM_KERNEL(name_modules, NamingArgs, name_module)
