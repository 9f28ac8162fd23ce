#include "modules/tracking/hit_order.h"

#include "kernels/tracking/hit_order.h"
#include "modules/tracking/hit_geometry.h"

_Static_assert(COUNT_OF(HitFile_columns) + 2 <= MOST_GATHERED, "too many columns to gather");

static void *to_gather(RfWork *work, OrderArgs *args, const void *column, size_t size) {
  if (!column) return NULL;
  void *sorted = rf_work_keep(work, args->rows.count, size);
  args->columns[args->n_columns++] = (GatheredColumn){column, sorted, (int32_t)size};
  return sorted;
}

void sort_hits(RfWork *work, LoadedHits *hits) {
  const HitsState *state = work->state;
  HitFile *file = &hits->file;
  const int32_t count = file->rows.count;
  const int32_t n_layers = rf_work_count(work, (int64_t)work->n_events * state->n_layers);
  OrderArgs args = {file->rows,
                    state->n_layers,
                    hits->layer,
                    hits->sensor,
                    file->module,
                    .layer_starts = KEEP(work, int32_t, (int64_t)n_layers + 1),
                    .filled = SCRATCH(work, int32_t, n_layers),
                    .sources = SCRATCH(work, int32_t, count),
                    .keys = SCRATCH(work, uint64_t, count)};
  const float *global[] = {file->x, file->y, file->z},
              *local[] = {file->x_local, file->y_local, NULL};
  if (!((const HitsParams *)work->params)->keep_order)
    memcpy(args.positions, state->needs_local ? local : global, sizeof args.positions);

  const RfViewAt view = AS(HitFile, file);
  for (int i = 0; i < view.view->n_columns; i++)
    set_view_column(view, i,
                    to_gather(work, &args, view_column(view, i), view.view->columns[i].size));
  hits->joined_particle = to_gather(work, &args, hits->joined_particle, sizeof(int64_t));
  hits->sensor = to_gather(work, &args, hits->sensor, sizeof(int32_t));
  if (args.modules) hits->sensor = args.new_sensors = SCRATCH(work, int32_t, count);
  if (!file->input_row) file->input_row = args.own_rows = KEEP(work, int32_t, count);
  hits->layer_starts = args.layer_starts;

  group_by_layer(work->on, work->n_events, &args);
  sort_layers(work->on, n_layers, &args);
  gather_hits(work->on, n_layers, &args);
}
