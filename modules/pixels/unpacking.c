// Turns CMS's read-out buffers into pixels, and lists what is wrong with them.
#include "kernels/pixels/unpacking.h"

#include "kernels/pixels/entry.h"
#include "modules/pixels/conditions.h"
#include "modules/tracking/layers.h"
#include "modules/tracking/starts.h"

enum { BUFFERS_IN, WORDS_IN };
enum { PIXELS_OUT, ERRORS_OUT };

typedef struct {
  UnpackingArgs args;
  PixelGeometry geometry;
} UnpackingState;

static void configure(RfSetup *setup) {
  label_layers(setup, PIXELS_OUT, NEED_CONSTANT(setup, TrackerLayers));
}

static void list_feds(RfSetup *setup, UnpackingArgs *args) {
  const FedsFile *file = read_feds(setup);
  int32_t places[MAX_FEDS];
  memset(places, -1, sizeof places);
  for (uint32_t i = 0; i < file->count; i++) {
    const uint32_t number = file->feds[i] - FIRST_FED;
    if (number >= MAX_FEDS)
      rf_setup_reject_row(setup, &feds_file, -1, "FED %u is not among those from %d to %d",
                          file->feds[i], FIRST_FED, FIRST_FED + MAX_FEDS - 1);
    if (places[number] >= 0)
      rf_setup_reject_row(setup, &feds_file, -1, "FED %u is listed twice", file->feds[i]);
    places[number] = (int32_t)i;
  }
  if (file->count == 0) rf_setup_reject_row(setup, &feds_file, -1, "it lists no FED");
  args->n_feds = (int32_t)file->count;
  args->fed_places = CONSTANT_ARRAY(setup, places, MAX_FEDS);
}

static Cable cable_at(RfSetup *setup, const CablingFile *file, int32_t entry, int32_t n_modules) {
  const uint32_t id = entry > 0 && entry < CABLING_ENTRIES ? file->raw_id[entry] : 0;
  if (id == 0 || id == NO_RAW_ID) return (Cable){.module = -1, .masked = true};
  const uint32_t module = file->module[entry], chip = file->chip[entry];
  if (module >= (uint32_t)n_modules || chip >= MODULE_CHIPS)
    rf_setup_reject_row(setup, &cabling_file, -1,
                        "entry %d leads to chip %u of module %u, but there are %d modules of %d",
                        entry, chip, module, n_modules, MODULE_CHIPS);
  const bool in_barrel = bits_of(id, 25, 27) == RAW_ID_BARREL;
  const bool is_innermost = in_barrel && bits_of(id, 20, 23) == 1;
  const bool is_turned = !in_barrel || (!is_innermost && bits_of(id, 2, 11) < FIRST_AT_POSITIVE_Z);
  return (Cable){(int16_t)module, (uint8_t)((chip + is_turned * HALF_CHIPS) % MODULE_CHIPS),
                 file->bad[entry] || file->skip[entry], is_innermost};
}

static void prepare(RfSetup *setup) {
  UnpackingState *state = setup->state;
  const PixelGeometry *geometry = NEED_CONSTANT(setup, PixelGeometry);
  state->geometry = *geometry;
  list_feds(setup, &state->args);
  const CablingFile *file = read_cabling(setup);
  Cable *cabling = NEW(setup->pool, Cable, CABLING_ENTRIES + 1);
  for (int32_t entry = 0; entry <= CABLING_ENTRIES; entry++)
    cabling[entry] = cable_at(setup, file, entry, geometry->n_modules);
  state->args.cabling = CONSTANT_ARRAY(setup, cabling, CABLING_ENTRIES + 1);
}

static Rows rows_by_slot(RfWork *work, int32_t *counts, int32_t n_feds) {
  const int32_t total = rf_work_total(work, counts, work->n_events * n_feds);
  return grouped_rows(work, total, (OffsetsArgs){counts, .groups_per_event = n_feds});
}

static void run(RfWork *work) {
  const UnpackingState *state = work->state;
  UnpackingArgs args = state->args;
  rf_work_input(work, BUFFERS_IN, AS(Buffers, &args.buffers));
  rf_work_input(work, WORDS_IN, AS(Words, &args.words));
  const int32_t n_slots = rf_work_count(work, (int64_t)work->n_events * args.n_feds);
  args.counters = work->counters;
  args.chosen = SCRATCH(work, int32_t, n_slots);
  args.pixel_starts = SCRATCH(work, int32_t, (int64_t)n_slots + 1);
  args.error_starts = SCRATCH(work, int32_t, (int64_t)n_slots + 1);
  args.decoded = SCRATCH(work, DecodedWord, args.words.rows.count);
  args.places = SCRATCH(work, int32_t, args.words.rows.count);
  rf_work_fill(work, args.chosen, -1, (size_t)n_slots * sizeof *args.chosen);
  choose_buffers(work->on, args.buffers.rows.count, &args);
  decode_buffers(work->on, n_slots, &args);

  UnpackedPixels *pixels = &args.pixels;
  pixels->rows = rows_by_slot(work, args.pixel_starts, args.n_feds);
  rf_work_output(work, PIXELS_OUT, AS(UnpackedPixels, pixels));
  if (rf_work_wants(work, ERRORS_OUT)) {
    args.errors.rows = rows_by_slot(work, args.error_starts, args.n_feds);
    rf_work_output(work, ERRORS_OUT, AS(UnpackingErrors, &args.errors));
  }
  list_pixels(work->on, n_slots, &args);
  if (pixels->layer || pixels->module)
    name_modules(work->on, pixels->rows.count,
                 &(NamingArgs){pixels->rows, state->geometry, pixels->sensor, pixels->layer,
                               pixels->module, NULL});
}

const RfModule unpacking_module = {
    .name = "unpacking",
    .summary = "Decodes CMS's read-out buffers into pixels and errors",
    .inputs = (const RfInput[]){{"buffers", &buffers_type, VIEW_OF(Buffers)},
                                {"words", &words_type, VIEW_OF(Words), .carried = true},
                                {0}},
    .outputs =
        (const RfOutput[]){{&pixels_type, VIEW_OF(UnpackedPixels), .on_demand = "layer module"},
                           {&unpacking_errors_type, VIEW_OF(UnpackingErrors)},
                           {0}},
    .state_size = sizeof(UnpackingState),
    .counters = "words masked errors ignored_buffers",
    .if_empty = "check that fedIds.bin and cablingMap.bin belong to these buffers",
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
