#include "modules/calo/entrances.h"

#include "kernels/team.h"

static FrontCell front_cell(const GeometryTable *table, int32_t cell, bool barrel) {
  const double z = (double)table->z[cell];
  const Vector centre = {(double)table->x[cell], (double)table->y[cell], z};
  const double front = barrel ? radius_of(centre) - (double)table->dr[cell]
                              : z - ((z > 0) - (z < 0)) * (double)table->dz[cell];
  return (FrontCell){table->eta[cell], table->phi[cell], finite_float(front), cell};
}

// Square bins that hold a few cells each, however narrow the face.
static void choose_bins(FrontFace *face, int32_t n_cells) {
  const double cells_per_bin = 4, span = face->eta_high - face->eta_low, turn = 2 * PI_F64;
  const double side = sqrt(span * turn * cells_per_bin / n_cells);
  face->bin_size = fmax(side, fmax(span, turn) / n_cells);
  face->n_eta = 1 + (int32_t)(span / face->bin_size);
  face->n_phi = max_i32(1, (int32_t)(turn / face->bin_size));
}

static int32_t bin_of(const FrontFace *face, const FrontCell *cell) {
  const int32_t row = unwrapped_phi_bin_of(face, (double)cell->phi) % face->n_phi;
  return row * face->n_eta + eta_bin_of(face, (double)cell->eta);
}

static void fill_bins(Setup *setup, Pool *pool, FrontFace *face, const FrontCell *cells,
                      int32_t count) {
  const int32_t n_bins = face->n_eta * face->n_phi;
  int32_t *starts = NEW(pool, int32_t, n_bins + 1);
  for (int32_t i = 0; i < count; i++) starts[bin_of(face, &cells[i])]++;
  group_scan(starts, n_bins + 1, 0);
  face->starts = setup_constant(setup, starts, ((size_t)n_bins + 1) * sizeof *starts);
  FrontCell *binned = NEW(pool, FrontCell, count);
  for (int32_t i = 0; i < count; i++) binned[starts[bin_of(face, &cells[i])]++] = cells[i];
  face->cells = setup_constant(setup, binned, (size_t)count * sizeof *binned);
}

// False if the sampling has no cells on that side.
static bool find_face(Setup *setup, const CaloGeometry *geometry, int32_t record, int side,
                      FrontFace *face) {
  const GeometryTable *table = &geometry->table;
  Pool *scratch = pool_new(setup->pool);
  FrontCell *cells = NEW(scratch, FrontCell, table->rows.count);
  int32_t count = 0;
  *face = (FrontFace){.side = side, .eta_low = INFINITY_F64, .eta_high = -INFINITY_F64};
  for (int32_t cell = 0; cell < table->rows.count; cell++) {
    const double eta = (double)table->eta[cell];
    if (sampling_record(geometry, cell) != record || side == (eta < 0 ? 1 : -1)) continue;
    if (!table->deta || !(side ? table->dz : table->dr))
      setup_reject_row(setup, &calo_geometry_file, -1,
                       "the moment center_lambda needs the columns 'deta' and '%s'",
                       side ? "dz" : "dr");
    const double half_width = 0.5 * fabs((double)table->deta[cell]);
    face->eta_low = fmin(face->eta_low, eta - half_width);
    face->eta_high = fmax(face->eta_high, eta + half_width);
    cells[count++] = front_cell(table, cell, side == 0);
  }
  if (count > 0) {
    choose_bins(face, count);
    fill_bins(setup, scratch, face, cells, count);
  }
  pool_free(scratch);
  return count > 0;
}

Entrances find_entrances(Setup *setup, const CaloGeometry *geometry, List samplings) {
  const Sampling *all = geometry->params->samplings.items;
  const int32_t *records = samplings.items;
  FrontFace *faces = NEW(setup->pool, FrontFace, 2 * samplings.count);
  int32_t count = 0;
  for (int i = 0; i < samplings.count; i++)
    for (int side = -1; side <= 1; side++)
      if (all[records[i]].barrel == (side == 0))
        count += find_face(setup, geometry, records[i], side, &faces[count]);
  return (Entrances){count, setup_constant(setup, faces, (size_t)count * sizeof *faces)};
}
