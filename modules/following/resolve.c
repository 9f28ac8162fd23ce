// Decides between candidates that share hits, and marks the hits of those that it accepts.
#include "kernels/following/resolve.h"

#include "recoflow/module.h"

#define CUT(...) PARAM(ResolveCuts, __VA_ARGS__)

static const RfParam params[] = {
    {CUT(max_shared_hits, "2", "", "Most hits that a candidate may share with better ones"),
     .max = 1000},
    {CUT(hole_penalty, "1", "", "Its score is its number of hits, less this for each hole"),
     .max = 1000},
    {CUT(chi2_penalty, "0.1", "", "And less this times its chi-squared"), .max = 1000},
    {0},
};

enum { CANDIDATES_IN, CANDIDATE_HITS_IN, MEASUREMENTS_IN };
enum { CANDIDATES_OUT, CANDIDATE_HITS_OUT, TAKEN_OUT };

static void configure(RfSetup *setup) {
  rf_setup_labels(setup, CANDIDATES_OUT, "stop", rf_split_text(setup->pool, STOP_NAMES, " "));
  rf_setup_labels(setup, CANDIDATES_OUT, "fate", rf_split_text(setup->pool, FATE_NAMES, " "));
  rf_setup_name_cuts(setup, 1, NULL, "shared_hits");
}

static void run(RfWork *work) {
  ResolveArgs args = {*(const ResolveCuts *)work->params, .counters = work->counters,
                      .cutflow = work->cutflow};
  rf_work_input(work, CANDIDATES_IN, AS(Rivals, &args.candidates));
  rf_work_input(work, CANDIDATE_HITS_IN, AS(FollowedHits, &args.candidate_hits));
  rf_work_annotate(work, CANDIDATES_OUT, AS(Fates, &args.fates));
  args.hits.rows = rf_work_rows(work, MEASUREMENTS_IN);
  rf_work_output(work, TAKEN_OUT, AS(TakenHits, &args.hits));
  rf_work_fill(work, args.hits.taken, 0, (size_t)args.hits.rows.count);
  args.claims = SCRATCH(work, uint64_t, args.hits.rows.count);
  resolve_candidates(work->on, work->n_events, &args);
}

const RfModule resolve_module = {
    .name = "resolve",
    .summary = "Accepts the best of the candidates that share hits",
    .inputs = (const RfInput[]){{"candidates", &candidates_type, VIEW_OF(Rivals)},
                                {"candidate_hits", &candidate_hits_type, VIEW_OF(FollowedHits),
                                 .carried = true},
                                {"measurements", &measurements_type, .carried = true},
                                {0}},
    .outputs = (const RfOutput[]){{&candidates_type, VIEW_OF(Fates), .annotates = true},
                                  {&candidate_hits_type, .annotates = true},
                                  {&taken_hits_type, VIEW_OF(TakenHits)},
                                  {0}},
    .params = params,
    .params_size = sizeof(ResolveCuts),
    .counters = "accepted_candidates rounds",
    .configure = configure,
    .run = run,
};
