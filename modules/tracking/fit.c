// Fits a helix to each ntuplet, by the Broken Line method.
#include "kernels/tracking/fit.h"

#include "modules/tracking/shared_params.h"
#include "recoflow/module.h"

#define FIT(...) PARAM(FitParams, __VA_ARGS__)

static const RfParam params[] = {
    {B_FIELD_PARAM(FitParams)},
    {FIT(max_fit_hits, "6", "", "Most hits of a track that are fitted"), .min = TRIPLET,
     .max = 1000},
    {CHOICE_PARAM(FitParams, fit_rule, "v13",
                  "v13 spreads the fitted hits over the track; v11_2 takes the first"),
     .choices = "v13 v11_2"},
    {FIT(charge_factor, "true", "",
         "If false, errors of tilted modules are projected as for a positive particle, as in "
         "CMSSW")},
    {FIT(true_jacobians, "true", "",
         "If false, the errors of phi and tip are those of CMSSW's version fit_rule, and wrong")},
    {FIT(material_per_cm, "0.00375", "1/cm", "Radiation lengths per cm of track"), .min = 1e-9,
     .max = 10},
    {FIT(scattering_factor, "0.7", "", "Multiplies the variance of scattering"), .min = 1e-6,
     .max = 100},
    {FIT(scattering_max_pt, "20", "GeV", "Stiffer tracks scatter as at this pt"), .min = 1e-3,
     .max = 1e6},
    {FIT(field_off_pt, "1", "GeV", "If b_field is 0, all tracks scatter as at this pt"),
     .min = 1e-3, .max = 1e6},
    {0},
};

static void prepare(RfSetup *setup) {
  *(FitArgs *)setup->state = (FitArgs){.params = *(const FitParams *)setup->params,
                                       .geometry = *NEED_CONSTANT(setup, TrackerGeometry)};
}

enum { NTUPLETS_IN, NTUPLET_HITS_IN, HITS_IN };
enum { NTUPLETS_OUT, NTUPLET_HITS_OUT };

static void run(RfWork *work) {
  FitArgs args = *(const FitArgs *)work->state;
  rf_work_input(work, HITS_IN, AS(MeasuredHits, &args.hits));
  rf_work_input(work, NTUPLETS_IN, AS(NtupletsToFit, &args.ntuplets));
  rf_work_input(work, NTUPLET_HITS_IN, AS(HitRows, &args.ntuplet_hits));
  rf_work_annotate(work, NTUPLETS_OUT, AS(FittedNtuplets, &args.fitted));
  fit_ntuplets(work->on, args.ntuplets.rows.count, &args);
#define OR_IS_WANTED(Type, name, unit, meaning) || args.fitted.name
  if (false FIT_COLUMNS(OR_IS_WANTED)) spell_out_fits(work->on, args.ntuplets.rows.count, &args);
}

const RfModule fit_module = {
    .name = "fit",
    .summary = "Fits a helix with multiple scattering to each ntuplet (Broken Line)",
    .inputs =
        (const RfInput[]){{"ntuplets", &ntuplets_type, VIEW_OF(NtupletsToFit)},
                          {"ntuplet_hits", &ntuplet_hits_type, VIEW_OF(HitRows), .carried = true},
                          {"hits", &hits_type, VIEW_OF(MeasuredHits), .carried = true},
                          {0}},
    .outputs = (const RfOutput[]){{&ntuplets_type, VIEW_OF(FittedNtuplets),
                                   .on_demand = FIT_COLUMNS(COLUMN_WORD), .annotates = true},
                                  {&ntuplet_hits_type, .annotates = true},
                                  {0}},
    .params = params,
    .params_size = sizeof(FitParams),
    .state_size = sizeof(FitArgs),
    .prepare = prepare,
    .run = run,
};
