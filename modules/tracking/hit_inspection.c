#include "modules/tracking/hit_inspection.h"

#include "modules/tracking/hit_geometry.h"

#define SCALE_ADVICE "give x, y and z a `scale` in the source's tables.%s.columns"

// What makes a hit doubtful. Lengths are in cm.
#define MOST_DISTANCE_RATIO 4 // of a hit's and its module's distances from the origin
#define NEAR_ITS_PLANE 0.002f
#define FAR_FROM_ITS_PLANE 0.2f
#define FAR_FROM_ITS_CENTRE 20 // across the beam
#define MOST_ERROR_RATIO 6     // of its own error to its layer's
#define LEAST_SIGMA 2e-5f
#define LEAST_BEAM_OFFSET 1e-3f

static float distance_from_plane(const ModuleFrame *frame, Vector hit, Vector shift) {
  const Vector a = frame->axis_x, b = frame->axis_y;
  return fabsf((hit.x + shift.x - frame->centre.x) * (a.y * b.z - a.z * b.y) +
               (hit.y + shift.y - frame->centre.y) * (a.z * b.x - a.x * b.z) +
               (hit.z + shift.z - frame->centre.z) * (a.x * b.y - a.y * b.x));
}

static void compare_with_modules(RfLoad *load, const LoadedHits *loaded) {
  const HitsState *state = load->state;
  const HitFile *hits = &loaded->file;
  const bool relative = ((const HitsParams *)load->params)->relative_to_beam;
  const Vector none = {0, 0, 0};
  int32_t n_beyond = 0, n_within = 0, n_off = 0, n_better = 0;
  for (int32_t row = 0; row < hits->rows.count; row++) {
    const ModuleFrame *frame =
        &state->places[loaded->sensor ? loaded->sensor[row] : loaded->narrow_sensor[row]];
    const Vector hit = {hits->x[row], hits->y[row], hits->z[row]};
    const float as_said = distance_from_plane(frame, hit, relative ? state->beam_spot : none);
    const float otherwise = distance_from_plane(frame, hit, relative ? none : state->beam_spot);
    n_beyond += vector_length(hit) > MOST_DISTANCE_RATIO * vector_length(frame->centre);
    n_within += MOST_DISTANCE_RATIO * vector_length(hit) < vector_length(frame->centre);
    n_better += as_said > NEAR_ITS_PLANE && as_said > 4 * otherwise;
    n_off += as_said > FAR_FROM_ITS_PLANE ||
             vector_length((Vector){hit.x - frame->centre.x, hit.y - frame->centre.y, 0}) >
                 FAR_FROM_ITS_CENTRE;
  }
  const int32_t half = hits->rows.count / 2;
  if (n_beyond > half)
    rf_load_warn(
        load,
        "the hits lie many times further out than their modules; if they are in mm, " SCALE_ADVICE,
        "hits");
  else if (n_within > half)
    rf_load_warn(
        load,
        "the modules lie many times further out than their hits; if they are in mm, " SCALE_ADVICE,
        "modules");
  else if (n_better > half)
    rf_load_warn(load,
                 "the hits lie on their modules only if beam_spot has %sbeen subtracted from them; "
                 "set shared.relative_to_beam=%s",
                 relative ? "not " : "already ", relative ? "false" : "true");
  else if (n_off > half)
    rf_load_warn(
        load,
        "most hits do not lie on their modules; check that the geometry (-g) is of these events, "
        "its `module` numbers, and beam_spot");
}

static void check_size(RfLoad *load, const HitFile *hits) {
  const float limit = ((const HitsParams *)load->params)->doubtful_radius;
  float nearest = INFINITY, furthest = 0;
  for (int32_t row = 0; row < hits->rows.count; row++) {
    const float r = vector_length((Vector){hits->x[row], hits->y[row], 0});
    nearest = min_f32(nearest, r), furthest = max_f32(furthest, r);
  }
  if (nearest > limit / 10 && furthest > limit)
    rf_load_warn(load,
                 "the hits lie from %.0f to %.0f cm from the beam; if they are in mm, " SCALE_ADVICE
                 "; if not, raise doubtful_radius",
                 (double)nearest, (double)furthest, "hits");
}

static void check_errors(RfLoad *load, const LoadedHits *loaded) {
  const HitsParams *params = load->params;
  const HitFile *hits = &loaded->file;
  int32_t n_large = 0, n_small = 0;
  const int32_t n_layers = params->layers.count;
  for (int32_t row = 0; row < hits->rows.count; row++) {
    const int32_t number =
        loaded->layer ? loaded->layer[row]
                      : range_of(loaded->layer_starts, load->n_events * n_layers, row) % n_layers;
    const Layer *layer = (const Layer *)params->layers.items + number;
    n_large += hits->var_x && sqrtf(hits->var_x[row]) > MOST_ERROR_RATIO * layer->sigma_x &&
               (!hits->var_y || sqrtf(hits->var_y[row]) > MOST_ERROR_RATIO * layer->sigma_y);
    n_small += !hits->var_x && layer->sigma_x < LEAST_SIGMA;
  }
  if (n_large > hits->rows.count / 2)
    rf_load_warn(
        load, "var_x and var_y give errors far above the layers' sigma_x and sigma_y. They must be "
              "variances in cm^2: square standard deviations, or give mm^2 a `scale` of 0.01. If "
              "they are right, raise sigma_x in `layers`");
  if (n_small > hits->rows.count / 2)
    rf_load_warn(load, "sigma_x in `layers` is below 0.2 micrometres; it is a standard deviation "
                       "in cm, not a variance");
}

static void check_signal_vertex(RfLoad *load, const TrueVertices *vertices) {
  for (int32_t row = 0; row < vertices->rows.count; row++)
    if (!vertices->vertex || vertices->vertex[row] == 0) return;
  if (vertices->rows.count)
    rf_load_warn(load, "no true vertex has the number 0, which marks the signal, so there is no "
                       "primary_vertex_efficiency");
}

void inspect_hits(RfLoad *load, const LoadedHits *loaded) {
  const HitsState *state = load->state;
  const bool on_modules = state->places && (loaded->sensor || loaded->narrow_sensor);
  check_errors(load, loaded);
  check_signal_vertex(load, &loaded->generated.vertices);
  if (state->needs_local) return;
  if (on_modules)
    compare_with_modules(load, loaded);
  else
    check_size(load, &loaded->file);
  if (((const HitsParams *)load->params)->relative_to_beam && !state->frames &&
      vector_length(state->beam_spot) > LEAST_BEAM_OFFSET)
    rf_load_warn(
        load,
        "beam_spot has no effect, since relative_to_beam says that the hits have it subtracted "
        "already; if they are in the detector's frame, set shared.relative_to_beam=false");
}
