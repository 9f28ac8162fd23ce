// Ends the passes: fits their accepted candidates, which become the tracks.
#include "kernels/following/refit.h"

#include "modules/following/search.h"
#include "modules/tracking/starts.h"

typedef struct {
  SearchCuts search;
  RefitCuts cuts;
} RefitParams;

#define CUT(...) PARAM_IN(RefitParams, cuts, __VA_ARGS__)

static const RfParam params[] = {
    SEARCH_PARAMS(RefitParams),
    {CUT(refit_inflation, "100", "", "The fit starts from the last hit's variances times this"),
     .min = 1, .max = 1e30},
    {CUT(refit_max_chi2, "10", "", "A track's chi2 is less"), .max = INFINITY},
    {CUT(refit_max_tip, ".inf", "cm", "Its |tip| is less"), .max = INFINITY},
    {CUT(refit_min_pt, "0", "GeV", "Its pt is more"), .max = 1e4},
    {0},
};

enum { CANDIDATES_IN, ALL_HITS_IN, CANDIDATE_HITS_IN, SEARCH_IN };
enum { TRACKS_OUT, TRACK_HITS_OUT, REFITS_OUT, HITS_OUT, LAYER_STARTS_OUT };

static void configure(RfSetup *setup) {
  rf_setup_labels(setup, TRACKS_OUT, "quality", rf_split_text(setup->pool, QUALITY_NAMES, " "));
  rf_setup_name_cuts(setup, 1, NULL, REFIT_CUT_NAMES);
}

static void prepare(RfSetup *setup) {
  const RefitParams *chosen = setup->params;
  if (!rf_setup_has(setup, SEARCH_IN + TAKEN_AMONG_SEARCH_INPUTS, NULL))
    rf_setup_reject(setup, NULL, "no candidate is accepted without a node `resolve` before it");
  // Only a source has this column.
  if (!rf_setup_has(setup, ALL_HITS_IN, "module"))
    rf_setup_reject(setup, NULL, "wire its port `hits` to all hits, and not to those of a pass");
  *(RefitArgs *)setup->state =
      (RefitArgs){.search = prepare_search(setup, chosen->search), .cuts = chosen->cuts};
}

// The nodes below see all hits again, so they get those hits' starts too.
static void restore_layer_starts(RfWork *work, const Search *search) {
  const Tracker *tracker = &search->tracker;
  const int32_t n_layers = work->n_events * tracker->n_layers;
  const OffsetsArgs by_layer = {search->grid_starts, NULL,
                                tracker->azimuth_bins * tracker->length_bins,
                                KEEP(work, int32_t, n_layers + 1)};
  find_offsets(work->on, n_layers + 1, &by_layer);
  output_starts(work, LAYER_STARTS_OUT, by_layer.offsets, n_layers);
}

static void run(RfWork *work) {
  RefitArgs args = *(const RefitArgs *)work->state;
  rf_work_input(work, CANDIDATES_IN, AS(Candidates, &args.candidates));
  rf_work_input(work, CANDIDATE_HITS_IN, AS(FollowedHits, &args.candidate_hits));
  read_search(work, SEARCH_IN, &args.search);
  const Rows rows = args.refits.rows = args.candidates.rows;
  args.counters = work->counters;
  args.cutflow = work->cutflow;
  args.fits = SCRATCH(work, FinalFit, rows.count);
  args.found_rows = SCRATCH(work, int32_t, (int64_t)rows.count * most_hits(&args.search));
  args.track_starts = SCRATCH(work, int32_t, (int64_t)rows.count + 1);
  args.hit_starts = SCRATCH(work, int32_t, (int64_t)rows.count + 1);
  rf_work_output(work, REFITS_OUT, AS(Refits, &args.refits));
  refit_candidates(work->on, groups_of_walks(rows.count), &args);

  args.tracks.rows = grouped_rows(work, rf_work_total(work, args.track_starts, rows.count),
                                  (OffsetsArgs){args.track_starts, .first_groups = rows.offsets});
  args.track_hits.rows = grouped_rows(work, rf_work_total(work, args.hit_starts, rows.count),
                                      (OffsetsArgs){args.hit_starts, .first_groups = rows.offsets});
  rf_work_output(work, TRACKS_OUT, AS(WholeTracks, &args.tracks));
  rf_work_output(work, TRACK_HITS_OUT, AS(CandidateHitList, &args.track_hits));
  list_whole_tracks(work->on, rows.count, &args);
  if (rf_work_wants(work, LAYER_STARTS_OUT)) restore_layer_starts(work, &args.search);
}

const RfModule refit_module = {
    .name = "refit",
    .summary = "Ends the passes: fits the accepted candidates inwards to the beam line",
    .if_empty = "check `surfaces`, the field and the hits' errors; the cutflow of `follow` says "
                "where the seeds went",
    .inputs = (const RfInput[]){{"candidates", &candidates_type, VIEW_OF(Candidates)},
                                {.name = "hits", .type = &hits_type},
                                {"candidate_hits", &candidate_hits_type, VIEW_OF(FollowedHits),
                                 .carried = true},
                                SEARCH_INPUTS,
                                {0}},
    .outputs = (const RfOutput[]){{&tracks_type, VIEW_OF(WholeTracks)},
                                  {&track_hits_type, VIEW_OF(CandidateHitList),
                                   .on_demand = "track position hit"},
                                  {&refits_type, VIEW_OF(Refits)},
                                  {&hits_type, .annotates = true},
                                  {&layer_starts_type, VIEW_OF(Starts)},
                                  {0}},
    .params = params,
    .params_size = sizeof(RefitParams),
    .state_size = sizeof(RefitArgs),
    .counters = "failed_fits added_hits",
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
