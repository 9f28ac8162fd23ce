#include "modules/calo/entrances.h"

#include <stdlib.h>

static FrontCell front_cell(const CaloGeometry *geometry, int32_t number, bool barrel) {
  const CaloCell cell = geometry->cells[number];
  const double z = (double)cell.z;
  const double front = barrel ? radius_of(position_of(cell)) - (double)geometry->dr[number]
                              : z - ((z > 0) - (z < 0)) * (double)geometry->dz[number];
  return (FrontCell){cell.eta, cell.phi, finite_float(front), number};
}

typedef struct {
  int32_t slice;
  FrontCell cell;
} SlicedCell;

static int by_slice_and_eta(const void *first, const void *second) {
  const SlicedCell *a = first, *b = second;
  if (a->slice != b->slice) return a->slice - b->slice;
  return (a->cell.eta > b->cell.eta) - (a->cell.eta < b->cell.eta);
}

static FaceSlice slice_of(const FrontCell *cells, int32_t begin, int32_t end) {
  const double rounding = 1e-6;
  if (begin == end) return (FaceSlice){begin, end, 0, 0};
  double low = INFINITY_F64, high = -INFINITY_F64;
  for (int32_t i = begin; i < end; i++) {
    low = fmin(low, azimuth_near(cells[i].phi, cells[begin].phi));
    high = fmax(high, azimuth_near(cells[i].phi, cells[begin].phi));
  }
  return (FaceSlice){begin, end, (float)((low + high) / 2), (float)((high - low) / 2 + rounding)};
}

static void slice_face(RfSetup *setup, RfPool *pool, FrontFace *face, FrontCell *cells,
                       int32_t count) {
  face->n_slices = (int32_t)sqrt(count);
  SlicedCell *sliced = NEW(pool, SlicedCell, count);
  for (int32_t i = 0; i < count; i++)
    sliced[i] = (SlicedCell){slice_at(face, (double)cells[i].phi), cells[i]};
  qsort(sliced, (size_t)count, sizeof *sliced, by_slice_and_eta);
  FaceSlice *slices = NEW(pool, FaceSlice, face->n_slices);
  for (int32_t slice = 0, end = 0; slice < face->n_slices; slice++) {
    const int32_t begin = end;
    for (; end < count && sliced[end].slice == slice; end++) cells[end] = sliced[end].cell;
    slices[slice] = slice_of(cells, begin, end);
  }
  face->slices = CONSTANT_ARRAY(setup, slices, face->n_slices);
  face->cells = CONSTANT_ARRAY(setup, cells, count);
}

// False if the sampling has no cells on that side.
static bool find_face(RfSetup *setup, const CaloGeometry *geometry, int32_t record, int side,
                      FrontFace *face) {
  RfPool *scratch = rf_pool_new(setup->pool);
  FrontCell *cells = NEW(scratch, FrontCell, geometry->readout.n_cells);
  int32_t count = 0;
  *face = (FrontFace){.side = side, .eta_low = INFINITY_F64, .eta_high = -INFINITY_F64};
  for (int32_t cell = 0; cell < geometry->readout.n_cells; cell++) {
    const double eta = (double)geometry->cells[cell].eta;
    if (sampling_record(geometry, cell) != record || side == (eta < 0 ? 1 : -1)) continue;
    if (!geometry->deta || !(side ? geometry->dz : geometry->dr))
      rf_setup_reject_row(setup, &calo_geometry_file, -1,
                          "the moment center_lambda needs the columns 'deta' and '%s'",
                          side ? "dz" : "dr");
    const double half_width = 0.5 * fabs((double)geometry->deta[cell]);
    face->eta_low = fmin(face->eta_low, eta - half_width);
    face->eta_high = fmax(face->eta_high, eta + half_width);
    cells[count++] = front_cell(geometry, cell, side == 0);
  }
  if (count > 0) slice_face(setup, scratch, face, cells, count);
  rf_pool_free(scratch);
  return count > 0;
}

Entrances find_entrances(RfSetup *setup, const CaloGeometry *geometry, RfInts samplings) {
  const CaloSampling *all = geometry->samplings;
  const int32_t *records = samplings.items;
  FrontFace *faces = NEW(setup->pool, FrontFace, 2 * samplings.count);
  int32_t count = 0;
  for (int i = 0; i < samplings.count; i++)
    for (int side = -1; side <= 1; side++)
      if (all[records[i]].barrel == (side == 0))
        count += find_face(setup, geometry, records[i], side, &faces[count]);
  return (Entrances){count, CONSTANT_ARRAY(setup, faces, count)};
}
