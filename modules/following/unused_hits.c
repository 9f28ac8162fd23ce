// Begins a pass: gives seeding the hits that earlier passes have left.
#include "kernels/following/unused.h"
#include "modules/tracking/starts.h"

enum { AFTER_IN, HITS_IN, LAYER_STARTS_IN, ORIGINS_IN, TAKEN_IN };
enum { HITS_OUT, LAYER_STARTS_OUT, ORIGINS_OUT };

static void run(RfWork *work) {
  UnusedArgs args = {0};
  RowList origins;
  TakenHits hits;
  Starts layers;
  rf_work_input(work, HITS_IN, AS(SeedingHits, &args.before));
  rf_work_input(work, LAYER_STARTS_IN, AS(Starts, &layers));
  rf_work_input(work, ORIGINS_IN, AS(RowList, &origins));
  rf_work_input(work, TAKEN_IN, AS(TakenHits, &hits));
  args.origins_before = origins.hit_row;
  args.taken = hits.taken;
  const Rows before = args.before.rows;
  args.places = SCRATCH(work, int32_t, (int64_t)before.count + 1);
  find_unused_hits(work->on, before.count, &args);

  const int32_t count = rf_work_total(work, args.places, before.count);
  args.after.rows = args.origins.rows =
      grouped_rows(work, count, (OffsetsArgs){args.places, .first_groups = before.offsets});
  rf_work_output(work, HITS_OUT, AS(SeedingHits, &args.after));
  rf_work_output(work, ORIGINS_OUT, AS(RowList, &args.origins));
  copy_unused_hits(work->on, before.count, &args);
  const OffsetsArgs by_layer = {args.places, layers.start,
                                .offsets = KEEP(work, int32_t, layers.rows.count)};
  find_offsets(work->on, layers.rows.count, &by_layer);
  output_starts(work, LAYER_STARTS_OUT, by_layer.offsets, layers.rows.count - 1);
}

const RfModule unused_hits_module = {
    .name = "unused_hits",
    .summary = "Begins a pass with the hits that are on no track so far",
    .inputs =
        (const RfInput[]){
            {.name = "after"},
            {"hits", &hits_type, VIEW_OF(SeedingHits), .carried = true},
            {"layer_starts", &layer_starts_type, VIEW_OF(Starts), .carried = true},
            {"hit_origins", &hit_origins_type, VIEW_OF(RowList), .carried = true, .optional = true},
            {"taken_hits", &taken_hits_type, VIEW_OF(TakenHits), .carried = true, .optional = true},
            {0}},
    .outputs = (const RfOutput[]){{&hits_type, VIEW_OF(SeedingHits)},
                                  {&layer_starts_type, VIEW_OF(Starts)},
                                  {&hit_origins_type, VIEW_OF(RowList)},
                                  {0}},
    .run = run,
};
