// A track's point on the surface of a calorimeter, in a uniform field and without material.
#include "kernels/tables/surface.h"
#include "modules/tables/expression.h"

typedef struct {
  Cylinder cylinder;
  const char *prefix;
} SurfaceParams;

typedef struct {
  Expression helix[N_HELIX_VALUES];
  const char *columns[N_POINT_VALUES];
} SurfaceState;

#define SIZE(...) PARAM_IN(SurfaceParams, cylinder, __VA_ARGS__)
static const RfParam params[] = {
    {SIZE(radius, NULL, "cm", "Radius of the barrel"), .min = 1e-3, .max = 1e6},
    {SIZE(half_length, ".inf", "cm", "|z| of the end caps"), .min = 1e-3, .max = HUGE_VAL},
    {SIZE(b_field, NULL, "GeV/cm", "0.00299792458 times the field in tesla, along +z"), .min = -1,
     .max = 1},
    {PARAM(SurfaceParams, prefix, "surface", "",
           "It adds PREFIX_x, PREFIX_y, PREFIX_z, PREFIX_eta and PREFIX_phi")},
    {0}};

static void configure(RfSetup *setup) {
  static const char *const helix[] = {"pt", "eta", "phi", "charge", "tip", "zip"};
  static const RfColumn point[] = {
      {"x", .unit = "cm", .meaning = "Where the track meets the surface"},
      {"y", .unit = "cm", .meaning = "Where the track meets the surface"},
      {"z", .unit = "cm", .meaning = "Where the track meets the surface"},
      {"eta", .unit = "", .meaning = "Pseudorapidity of that point, seen from the origin"},
      {"phi", .unit = "rad", .meaning = "Azimuth of that point"}};
  SurfaceState *state = setup->state;
  const Scope scope = scope_of_rows((RfRecords){0});
  for (int i = 0; i < N_HELIX_VALUES; i++) {
    const bool known = rf_setup_has(setup, 0, helix[i]);
    if (!known && i < HELIX_TIP)
      rf_setup_reject(setup, NULL, "%s has no column '%s'; a node of the module define can add it",
                      rf_setup_input_type(setup, 0)->name, helix[i]);
    state->helix[i] = compile_expression(setup, &scope, NULL, known ? helix[i] : "0");
  }
  for (int i = 0; i < N_POINT_VALUES; i++) {
    RfColumn column = point[i];
    column.type = TYPE_F64;
    column.name = state->columns[i] =
        rf_text(setup->pool, "%s_%s", ((const SurfaceParams *)setup->params)->prefix, column.name);
    rf_setup_add_column(setup, 0, column);
  }
}

static void prepare(RfSetup *setup) {
  for (int i = 0; i < N_HELIX_VALUES; i++)
    place_expression(setup, &((SurfaceState *)setup->state)->helix[i]);
}

static void run(RfWork *work) {
  const SurfaceState *state = work->state;
  SurfaceArgs args = {.cylinder = ((const SurfaceParams *)work->params)->cylinder};
  for (int i = 0; i < N_HELIX_VALUES; i++) args.helix[i] = evaluate(work, &state->helix[i], NULL);
  for (int i = 0; i < N_POINT_VALUES; i++)
    args.point[i] = rf_work_added_column(work, 0, state->columns[i]);
  reach_surface(work->on, rf_work_rows(work, 0).count, &args);
}

const RfModule surface_module = {.name = "surface",
                                 .summary = "Adds the point where a track meets a cylinder, from "
                                            "its pt, eta, phi and charge, and any tip and zip",
                                 .inputs = (const RfInput[]){{.name = "rows"}, {0}},
                                 .outputs = (const RfOutput[]){{ANY_TABLE, .annotates = true}, {0}},
                                 .params = params,
                                 .params_size = sizeof(SurfaceParams),
                                 .state_size = sizeof(SurfaceState),
                                 .configure = configure,
                                 .prepare = prepare,
                                 .run = run};
