#include "modules/tracking/layers.h"

#include "modules/tracking/hit_geometry.h"
#include "recoflow/following.h"

#define FIELD(...) PARAM(Layer, __VA_ARGS__)

const RfParam layer_fields[] = {
    {CHOICE_PARAM(Layer, shape, "barrel", "A cylinder around the beam, or a plane across it"),
     .choices = "barrel disk"},
    {FIELD(volume_id, "[]", "", "The volume_id of its hits, or several; [] is any")},
    {FIELD(layer_id, "[]", "", "The layer_id of its hits, or several; [] is any")},
    {FIELD(sigma_x, "0.0015", "cm", "Error around the beam of hits without var_x"), .min = 1e-6,
     .max = 100},
    {FIELD(sigma_y, "0.0015", "cm", "Error in z or r of hits without var_y"), .min = 1e-6,
     .max = 100},
    {FIELD(innermost, "false", "", "dca_cut_inner and sharing_max_layers apply to it")},
    {FIELD(barrel_cuts, "true", "", "If false, a barrel is cut on as if it were a disk")},
    {FIELD(
         modules_per_ladder, "0", "",
         "Unless ideal_conditions, sizes are not cut on where module / this is odd; 0 for nowhere"),
     .max = 1e6},
    {0},
};

static bool overlap(RfInts a, RfInts b) {
  for (int32_t i = 0; i < a.count; i++)
    if (allows(b, a.items[i])) return true;
  return a.count == 0;
}

static void check_identifiers(RfSetup *setup, RfRecords records) {
  const Layer *layers = records.items;
  for (int32_t i = 0; i < records.count; i++)
    for (int32_t j = 0; j < i; j++)
      if (overlap(layers[i].volume_id, layers[j].volume_id) &&
          overlap(layers[i].layer_id, layers[j].layer_id))
        rf_setup_reject(setup, rf_text(setup->pool, "layers.%s", records.names[i]),
                        "its volume_id and layer_id do not tell it from %s", records.names[j]);
}

const TrackerLayers *configure_layers(RfSetup *setup) {
  const HitsParams *chosen = setup->params;
  HitsState *state = setup->state;
  const Layer *layers = chosen->layers.items;
  state->n_layers = chosen->layers.count;
  if (state->n_layers < 1 || state->n_layers > INT16_MAX / 2)
    rf_setup_reject(setup, "layers", "there must be from 1 to %d layers", INT16_MAX / 2);
  if (chosen->beam_spot.count != 3) rf_setup_reject(setup, "beam_spot", "expected [x, y, z]");
  const float *spot = chosen->beam_spot.items;
  state->beam_spot = (Vector){spot[0], spot[1], spot[2]};
  NEW_CONSTANT(setup, BeamSpot)->position = state->beam_spot;
  if (!chosen->relative_to_beam) state->origin = state->beam_spot;
  for (int32_t i = 0; i < state->n_layers; i++) {
    state->has_volume_ids |= layers[i].volume_id.count > 0;
    state->has_layer_ids |= layers[i].layer_id.count > 0;
  }
  if (has_identifiers(state)) check_identifiers(setup, chosen->layers);
  TrackerLayers *published = NEW_CONSTANT(setup, TrackerLayers);
  *published = (TrackerLayers){state->n_layers, chosen->layers.names, layers};
  return published;
}
