// Turns ntuplets into tracks: cuts on the fit, then rounds of cleaners that remove duplicates.
#include "kernels/tracking/selection.h"

#include "modules/tracking/starts.h"
#include "recoflow/maths.h"

typedef struct {
  int32_t selection_rule, min_quality;
  int32_t chi2_form;
  RfFloats chi2_coeff;
  float chi2_scale, chi2_max_pt;
  float triplet_min_pt, triplet_max_tip, triplet_max_zip;
  float quadruplet_min_pt, quadruplet_max_tip, quadruplet_max_zip;
  float duplicate_nsigma2;
  bool dup_pass_through, do_shared_hit_cut, simple_triplet_cleaner;
  int32_t sharing_max_layers;
} SelectionParams;

#define CUT(...) PARAM(SelectionParams, __VA_ARGS__)

static const RfParam params[] = {
    {CHOICE_PARAM(
         SelectionParams, selection_rule, "v13",
         "v13 has seven qualities; v11_2 has bad, dup and high_purity, and cleaners of its own"),
     .choices = "v13 v11_2"},
    {CHOICE_PARAM(SelectionParams, min_quality, "loose",
                  "Ntuplets of this quality or better become tracks"),
     .choices = QUALITY_NAMES},
    {CHOICE_PARAM(
         SelectionParams, chi2_form, "log",
         "The limit on chi2: a0; or chi2_scale times a line in log pt from a0 at 1 GeV to a1 at "
         "chi2_max_pt; or chi2_scale / 3 times a cubic in pt"),
     .choices = "constant log cubic"},
    {CUT(chi2_coeff, "[0.9, 1.8]", "", "a0, a1 and so on: one, two or four of them"), .min = -1e6,
     .max = 1e6},
    {CUT(chi2_scale, "8", "", "See chi2_form"), .max = 1e6},
    {CUT(chi2_max_pt, "10", "GeV", "The limit on chi2 is constant above this pt"), .min = 1.001,
     .max = 1e4},
    {CUT(triplet_min_pt, "0.5", "GeV", "Least pt of a track with three hits"), .max = 1e4},
    {CUT(triplet_max_tip, "0.3", "cm", "Its largest |tip|"), .max = 1e4},
    {CUT(triplet_max_zip, "12", "cm", "Its largest |zip|"), .max = 1e4},
    {CUT(quadruplet_min_pt, "0.3", "GeV", "Least pt of a track with more hits"), .max = 1e4},
    {CUT(quadruplet_max_tip, "0.5", "cm", "Its largest |tip|"), .max = 1e4},
    {CUT(quadruplet_max_zip, "12", "cm", "Its largest |zip|"), .max = 1e4},
    {CUT(duplicate_nsigma2, "25", "",
         "v13: duplicates agree in cot_theta and q_over_pt within this many variances"),
     .max = 1e12},
    {CUT(dup_pass_through, "false", "", "v13: duplicates become loose, and not dup")},
    {CUT(do_shared_hit_cut, "true", "", "Clean tracks that share a hit")},
    {CUT(sharing_max_layers, "10", "",
         "v13: a track with more layers may share its innermost hit with a longer one"),
     .max = INT16_MAX},
    {CUT(simple_triplet_cleaner, "true", "",
         "v13: of tracks on a hit, demote all triplets but the best track; if false, demote all "
         "tracks but the best, unless one is tight and no triplet")},
    {0},
};

static QualityCuts quality_cuts(RfSetup *setup) {
  const SelectionParams *chosen = setup->params;
  static const int n_coefficients[] = {[CHI2_CONSTANT] = 1, [CHI2_LOG] = 2, [CHI2_CUBIC] = 4};
  const int count = n_coefficients[chosen->chi2_form];
  if (chosen->chi2_coeff.count != count)
    rf_setup_reject(setup, "chi2_coeff", "this chi2_form needs %d of them, not %d", count,
                    chosen->chi2_coeff.count);
  QualityCuts cuts = {
      chosen->chi2_form,
      {0},
      chosen->chi2_scale,
      chosen->chi2_max_pt,
      {chosen->triplet_min_pt, chosen->triplet_max_tip, chosen->triplet_max_zip},
      {chosen->quadruplet_min_pt, chosen->quadruplet_max_tip, chosen->quadruplet_max_zip}};
  float *a = memcpy(cuts.chi2_coeff, chosen->chi2_coeff.items, (size_t)count * sizeof *a);
  if (chosen->chi2_form == CHI2_LOG)
    a[1] = (a[1] - a[0]) / (float)(log_f64((double)chosen->chi2_max_pt) / LN2_F64);
  return cuts;
}

static void configure(RfSetup *setup) {
  const SelectionParams *chosen = setup->params;
  *(SelectionArgs *)setup->state =
      (SelectionArgs){.cuts = quality_cuts(setup),
                      .cleaners = {chosen->selection_rule,
                                   chosen->dup_pass_through ? QUALITY_LOOSE : QUALITY_DUPLICATE,
                                   chosen->duplicate_nsigma2, chosen->sharing_max_layers,
                                   chosen->simple_triplet_cleaner},
                      .min_quality = chosen->min_quality};
  NEW_CONSTANT(setup, TrackSelection)->rule = chosen->selection_rule;
  rf_setup_labels(setup, 0, "quality", rf_split_text(setup->pool, QUALITY_NAMES, " "));
  rf_setup_name_cuts(setup, 1, NULL, SELECTION_CUT_NAMES);
}

static bool leads_to(const LayerPairs *listed, int32_t from, int32_t to) {
  return listed->reaches[from * listed->graph.n_layers + to];
}

static bool comes_after(const LayerPairs *listed, const PairCuts *a, const PairCuts *b) {
  return b->outer == a->inner || leads_to(listed, b->outer, a->inner);
}

// Pairs are cleaned one after another, but those that no track can have together may share a
// round. Returns the number of rounds.
static int32_t schedule_pairs(const LayerPairs *listed, int32_t *rounds) {
  const PairCuts *pairs = listed->graph.pairs;
  int32_t count = 0;
  for (int32_t p = 0; p < listed->graph.n_pairs; p++) {
    if (!pairs[p].active) continue;
    for (int32_t q = 0; q < p; q++)
      if (pairs[q].active &&
          (comes_after(listed, &pairs[p], &pairs[q]) || comes_after(listed, &pairs[q], &pairs[p])))
        rounds[p] = max_i32(rounds[p], rounds[q] + 1);
    count = max_i32(count, rounds[p] + 1);
  }
  return count;
}

// Likewise for layers, with rounds from `first` on. Returns the first round that is left free.
static int32_t schedule_layers(const LayerPairs *listed, int32_t first, bool all_at_once,
                               int32_t *rounds) {
  int32_t end = first;
  for (int32_t layer = 0; layer < listed->graph.n_layers; layer++) {
    rounds[layer] = first;
    for (int32_t other = 0; other < layer && !all_at_once; other++)
      if (leads_to(listed, layer, other) || leads_to(listed, other, layer))
        rounds[layer] = max_i32(rounds[layer], rounds[other] + 1);
    end = max_i32(end, rounds[layer] + 1);
  }
  return end;
}

static Schedule make_schedule(RfSetup *setup) {
  const SelectionParams *chosen = setup->params;
  const LayerPairs *listed = NEED_CONSTANT(setup, LayerPairs);
  const int32_t n_pairs = listed->graph.n_pairs, n_layers = listed->graph.n_layers;
  const bool old_rule = chosen->selection_rule == SELECTION_V11_2;
  int32_t *of_pair = NEW(setup->pool, int32_t, n_pairs);
  int32_t *of_layer = NEW(setup->pool, int32_t, n_layers);
  const int32_t n_pair_lists = schedule_pairs(listed, of_pair);
  Schedule schedule = {.n_lists = n_pair_lists,
                       .list_of_pair = CONSTANT_ARRAY(setup, of_pair, n_pairs)};
  if (chosen->do_shared_hit_cut) {
    schedule.n_lists = schedule_layers(listed, n_pair_lists, old_rule, of_layer);
    schedule.list_of_layer = CONSTANT_ARRAY(setup, of_layer, n_layers);
  }
  Round *rounds = NULL;
  for (int32_t list = 0; list < n_pair_lists; list++)
    for (int duels = !old_rule; duels >= 0; duels--)
      *APPEND(setup->pool, rounds, schedule.n_rounds) =
          (Round){SELECTION_SHARED_DOUBLET, list, duels};
  for (int32_t cleaner = SELECTION_DUPLICATE; cleaner < SELECTION_PASSED; cleaner++)
    for (int32_t list = n_pair_lists; list < schedule.n_lists; list++)
      if (!old_rule || cleaner == SELECTION_SHARED_HIT)
        *APPEND(setup->pool, rounds, schedule.n_rounds) =
            (Round){cleaner, list, cleaner == SELECTION_DUPLICATE};
  schedule.rounds = CONSTANT_ARRAY(setup, rounds, schedule.n_rounds);
  return schedule;
}

enum { NTUPLETS_IN, NTUPLET_HITS_IN, LINKED_IN, HITS_IN };
enum { TRACKS_OUT, TRACK_HITS_OUT, NTUPLETS_OUT, NTUPLET_HITS_OUT };

static void prepare(RfSetup *setup) {
  SelectionArgs *args = setup->state;
  args->schedule = make_schedule(setup);
  args->layers = NEED_CONSTANT(setup, TrackerGeometry)->layers;
}

static void form_groups(RfWork *work, SelectionArgs *args) {
  const int32_t count = args->ntuplets.rows.count, n_tiles = tiles_of(count, NTUPLETS_PER_TILE);
  const int64_t for_lists = (int64_t)work->n_events * args->schedule.n_lists * LIST_SPACING;
  const int32_t n_groups =
      rf_work_count(work, for_lists + args->linked.rows.count + args->hits.rows.count);
  // Each hit of an ntuplet is in two groups at most, and a listed group has two members at least.
  const int64_t n_entries = args->ntuplet_hits.rows.count;
  rf_work_count(work, 3 * n_entries);
  args->totals = rf_work_zeroed(
      work,
      (int64_t)(sizeof(SelectionTotals) + (size_t)(for_lists + n_groups + 1) * sizeof(int32_t)), 1);
  args->lists_filled = (int32_t *)(args->totals + 1);
  args->group_starts = args->lists_filled + for_lists;
  args->memberships = SCRATCH(work, Membership, n_entries);
  args->n_memberships = SCRATCH(work, int32_t, n_tiles);
  args->members = SCRATCH(work, GroupedNtuplet, 2 * n_entries);
  args->listed_groups = SCRATCH(work, ListedGroup, n_entries);
  args->rulings = SCRATCH(work, Ruling, n_entries);
  args->failed_cuts = SCRATCH(work, int32_t, count);
  args->qualities = SCRATCH(work, int32_t, count);
  classify_ntuplets(work->on, n_tiles, args);
  rf_work_scan(work, args->group_starts, n_groups);
  fill_groups(work->on, n_tiles, args);
}

// From so many ntuplets in an event on, one team takes longer for a round than two launches do.
enum { MANY_NTUPLETS = 20000, PARTS_OF_LARGE_EVENT = 64 };

static void play_rounds_in_parts(RfWork *work, SelectionArgs *args) {
  for (; args->rounds_played < args->schedule.n_rounds; args->rounds_played++)
    for (int half = 0; half < 2; half++) {
      args->judged = half;
      play_half_round(work->on, work->n_events * args->n_parts, args);
    }
}

static SelectionTotals read_totals(RfWork *work, const SelectionArgs *args) {
  SelectionTotals totals;
  rf_work_read(work, &totals, args->totals, sizeof totals);
  return totals;
}

static void run(RfWork *work) {
  SelectionArgs args = *(const SelectionArgs *)work->state;
  const int32_t n_events = work->n_events;
  args.counters = work->counters;
  args.cutflow = work->cutflow;
  rf_work_input(work, LINKED_IN, AS(SharedDoublets, &args.linked));
  rf_work_input(work, HITS_IN, AS(SharedHits, &args.hits));
  rf_work_input(work, NTUPLETS_IN, AS(CandidateNtuplets, &args.ntuplets));
  rf_work_input(work, NTUPLET_HITS_IN, AS(CandidateHits, &args.ntuplet_hits));
  rf_work_annotate(work, NTUPLETS_OUT, AS(GradedNtuplets, &args.graded));
  form_groups(work, &args);
  const int64_t most_duels = (int64_t)args.ntuplet_hits.rows.count * args.ntuplets.rows.count;
  if (args.cleaners.rule == SELECTION_V13 && !rf_work_allows(work, most_duels))
    rf_work_limit(work, read_totals(work, &args).duels, "couples of ntuplets that share a hit");

  args.track_rows = SCRATCH(work, int32_t, args.ntuplets.rows.count);
  args.hit_rows = SCRATCH(work, int32_t, args.ntuplets.rows.count);
  args.kept_ntuplets = SCRATCH(work, int32_t, args.ntuplets.rows.count);
  args.n_parts = args.ntuplets.rows.count / n_events < MANY_NTUPLETS ? 1 : PARTS_OF_LARGE_EVENT;
  const int32_t n_segments = n_events * args.n_parts;
  args.kept = SCRATCH(work, KeptRows, n_segments);
  if (args.n_parts > 1) play_rounds_in_parts(work, &args);
  clean_ntuplets(work->on, n_segments, &args);

  const KeptRows kept = read_totals(work, &args).kept;
  args.track_offsets = KEEP(work, int32_t, n_events + 1);
  args.track_hit_offsets = KEEP(work, int32_t, n_events + 1);
  args.tracks.rows = (Rows){kept.n_tracks, n_events, args.track_offsets};
  args.track_hits.rows = (Rows){kept.n_hits, n_events, args.track_hit_offsets};
  rf_work_output(work, TRACKS_OUT, AS(NewTracks, &args.tracks));
  rf_work_output(work, TRACK_HITS_OUT, AS(NewTrackHits, &args.track_hits));
  copy_tracks(work->on, n_segments * COPIERS_PER_SEGMENT, &args);
}

const RfModule selection_module = {
    .name = "selection",
    .summary = "Grades the fitted ntuplets, removes duplicates and keeps the rest as tracks",
    .if_empty = "check b_field, the hits' errors and min_quality",
    .inputs =
        (const RfInput[]){
            {"ntuplets", &ntuplets_type, VIEW_OF(CandidateNtuplets), .if_present = "killed"},
            {"ntuplet_hits", &ntuplet_hits_type, VIEW_OF(CandidateHits), .carried = true},
            {"doublets", &linked_doublets_type, VIEW_OF(SharedDoublets), .carried = true},
            {"hits", &hits_type, VIEW_OF(SharedHits), .carried = true},
            {0}},
    .outputs = (const RfOutput[]){{&tracks_type, VIEW_OF(NewTracks)},
                                  {&track_hits_type, VIEW_OF(NewTrackHits)},
                                  {&ntuplets_type, VIEW_OF(GradedNtuplets), .annotates = true},
                                  {&ntuplet_hits_type, .annotates = true},
                                  {0}},
    .params = params,
    .params_size = sizeof(SelectionParams),
    .state_size = sizeof(SelectionArgs),
    .counters = "fitted failed_fits loose_or_better strict_or_better high_purity",
    .configure = configure,
    .prepare = prepare,
    .run = run,
};
