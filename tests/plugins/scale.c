// A plug-in for any table. `factor` publishes a constant, and `scale` adds to its input the columns
// that YAML names, each a float column times that factor.
#include <recoflow/plugin.h>

typedef struct {
  float factor;
} Factor;

typedef struct {
  RfTexts names;
  const char *from;
} ScaleParams;

typedef struct {
  const float *from;
  float *to, factor;
} ScaleArgs;

STEP void scale_row(const ScaleArgs *args, int32_t row) {
  args->to[row] = args->from[row] * args->factor;
}
ITEM_KERNEL(scale_rows, ScaleArgs, scale_row)

static void make_factor(RfSetup *setup, void *constant) {
  rf_setup_warn(setup, "making the factor");
  *(Factor *)constant = *(const Factor *)setup->params;
}

static void configure_factor(RfSetup *setup) { LAZY_CONSTANT(setup, Factor, make_factor); }

static void pass(RfWork *work) { (void)work; }

static void configure_scale(RfSetup *setup) {
  const ScaleParams *params = setup->params;
#ifdef OTHER_FACTOR
  typedef struct {
    double factor;
  } Factor;
#endif
  const Factor *above = FIND_CONSTANT(setup, Factor);
  *(float *)setup->state = above ? above->factor : 1;
  rf_setup_need(setup, 0, params->from);
  for (int i = 0; i < params->names.count; i++)
    rf_setup_add_column(
        setup, 0, (RfColumn){params->names.items[i], TYPE_F32, .unit = "", .meaning = "Scaled"});
}

static void run_scale(RfWork *work) {
  const ScaleParams *params = work->params;
  for (int i = 0; i < params->names.count; i++)
    scale_rows(work->on, rf_work_rows(work, 0).count,
               &(ScaleArgs){rf_work_column(work, 0, params->from),
                            rf_work_added_column(work, 0, params->names.items[i]),
                            *(const float *)work->state});
}

static const RfInput inputs[] = {{.name = "rows"}, {0}};
static const RfOutput outputs[] = {{ANY_TABLE, .annotates = true}, {0}};

static const RfModule factor_module = {
    .name = "factor",
    .summary = "Sets the factor of the nodes below it",
    .inputs = inputs,
    .outputs = outputs,
    .params = (const RfParam[]){{PARAM(Factor, factor, NULL, "", "The factor")}, {0}},
    .params_size = sizeof(Factor),
    .configure = configure_factor,
    .run = pass};

static const RfModule scale_module = {
    .name = "scale",
    .summary = "Adds scaled copies of a column",
    .inputs = inputs,
    .outputs = outputs,
    .params = (const RfParam[]){{PARAM(ScaleParams, names, NULL, "", "The new columns")},
                                {PARAM(ScaleParams, from, NULL, "", "The old one")},
                                {0}},
    .params_size = sizeof(ScaleParams),
    .state_size = sizeof(float),
    .configure = configure_scale,
    .run = run_scale};

RF_PLUGIN("scale", "1", &factor_module, &scale_module)
