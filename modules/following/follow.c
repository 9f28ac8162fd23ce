// Follows seeds outwards through the whole tracker with a Kalman filter.
#include "kernels/following/follow.h"

#include "modules/following/search.h"
#include "modules/tracking/starts.h"

typedef struct {
  SearchCuts search;
  FollowCuts cuts;
} FollowParams;

#define CUT(...) PARAM_IN(FollowParams, cuts, __VA_ARGS__)

static const RfParam params[] = {
    SEARCH_PARAMS(FollowParams),
    {CUT(min_track_hits, "6", "", "Least hits of a candidate"), .min = 3, .max = 1000},
    {CUT(max_chi2_per_hit, "10", "", "Its chi-squared over its hits is less"), .max = 1e6},
    {CUT(seed_error_position, "0.05", "cm", "The filter starts with this error across the track"),
     .min = 1e-6, .max = 1e6},
    {CUT(seed_error_angle, "0.02", "rad", "And this in direction"), .min = 1e-6, .max = 10},
    {CUT(seed_error_share, "0.2", "", "And this share of q/pt"), .max = 10},
    {CUT(seed_error_q_over_pt, "0.1", "1/GeV", "With this added in quadrature"), .min = 1e-6,
     .max = 100},
    {0},
};

enum { SEEDS_IN, SEED_HITS_IN, ORIGINS_IN, EARLIER_IN, EARLIER_HITS_IN, SEARCH_IN };
enum { CANDIDATES_OUT, CANDIDATE_HITS_OUT };

static void configure(RfSetup *setup) {
  const FollowingPass *before = FIND_CONSTANT(setup, FollowingPass);
  NEW_CONSTANT(setup, FollowingPass)->number = before ? before->number + 1 : 1;
  rf_setup_labels(setup, CANDIDATES_OUT, "stop", rf_split_text(setup->pool, STOP_NAMES, " "));
  rf_setup_labels(setup, CANDIDATES_OUT, "fate", rf_split_text(setup->pool, FATE_NAMES, " "));
  rf_setup_name_cuts(setup, 1, NULL, FOLLOW_CUT_NAMES);
}

static void prepare(RfSetup *setup) {
  const FollowParams *chosen = setup->params;
  *(FollowArgs *)setup->state = (FollowArgs){prepare_search(setup, chosen->search), chosen->cuts,
                                             .pass = NEW_CONSTANT(setup, FollowingPass)->number};
}

static void run(RfWork *work) {
  FollowArgs args = *(const FollowArgs *)work->state;
  RowList origins;
  rf_work_input(work, SEEDS_IN, AS(Seeds, &args.seeds));
  rf_work_input(work, SEED_HITS_IN, AS(FollowedHits, &args.seed_hits));
  rf_work_input(work, ORIGINS_IN, AS(RowList, &origins));
  rf_work_input(work, EARLIER_IN, AS(Candidates, &args.earlier));
  rf_work_input(work, EARLIER_HITS_IN, AS(FollowedHits, &args.earlier_hits));
  read_search(work, SEARCH_IN, &args.search);
  args.origins = origins.hit_row;
  args.counters = work->counters;
  args.cutflow = work->cutflow;

  const int32_t n_seeds = args.seeds.rows.count;
  const int32_t count = rf_work_count(work, (int64_t)n_seeds + args.earlier.rows.count);
  args.offsets = KEEP(work, int32_t, work->n_events + 1);
  args.found_rows = SCRATCH(work, int32_t, (int64_t)n_seeds * most_hits(&args.search));
  args.candidates = (Candidates){{count, work->n_events, args.offsets},
                                 .first_hit = KEEP(work, int32_t, (int64_t)count + 1)};
  rf_work_output(work, CANDIDATES_OUT, AS(Candidates, &args.candidates));
  place_candidates(work->on, work->n_events + 1, &args);
  copy_candidates(work->on, args.earlier.rows.count, &args);
  follow_seeds(work->on, groups_of_walks(n_seeds), &args);

  const int32_t n_hits = rf_work_total(work, args.candidates.first_hit, count);
  const OffsetsArgs by_candidate = {args.candidates.first_hit, .first_groups = args.offsets};
  args.candidate_hits.rows = grouped_rows(work, n_hits, by_candidate);
  rf_work_output(work, CANDIDATE_HITS_OUT, AS(CandidateHitList, &args.candidate_hits));
  list_candidate_hits(work->on, count, &args);
}

const RfModule follow_module = {
    .name = "follow",
    .summary = "Follows seeds outwards through the whole tracker with a Kalman filter",
    .inputs =
        (const RfInput[]){
            {"seeds", &tracks_type, VIEW_OF(Seeds)},
            {"seed_hits", &track_hits_type, VIEW_OF(FollowedHits), .carried = true},
            {"hit_origins", &hit_origins_type, VIEW_OF(RowList), .carried = true, .optional = true},
            {"candidates", &candidates_type, VIEW_OF(Candidates), .carried = true,
             .optional = true},
            {"candidate_hits", &candidate_hits_type, VIEW_OF(FollowedHits), .carried = true,
             .optional = true},
            SEARCH_INPUTS,
            {0}},
    .outputs = (const RfOutput[]){{&candidates_type, VIEW_OF(Candidates)},
                                  {&candidate_hits_type, VIEW_OF(CandidateHitList),
                                   .on_demand = "track position hit"},
                                  {0}},
    .params = params,
    .params_size = sizeof(FollowParams),
    .state_size = sizeof(FollowArgs),
    .counters = "reached_edge too_many_holes loopers lost_covariance",
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
