#include "modules/tables/pairing.h"

static int input_of_side(const Pairing *pairing, int side) {
  return side && pairing->has_others ? OTHERS : ROWS;
}

// `otherwise` stands for an empty list, if one is allowed.
static Expression compile_for_side(RfSetup *setup, const Scope *scope, int side, const char *param,
                                   RfTexts texts, const char *otherwise) {
  if (texts.count > N_SIDES || (texts.count == 0 && !otherwise))
    rf_setup_reject(setup, param, "give one expression, or a list with one for each table");
  if (texts.count == N_SIDES && scope && !((const Pairing *)setup->state)->has_others)
    rf_setup_reject(setup, param, "give one expression, since there is no input `others`");
  return compile_expression(setup, scope, param,
                            texts.count ? texts.items[min_i32(side, texts.count - 1)] : otherwise);
}

// Without a scope only the syntax is checked.
static void compile_side(RfSetup *setup, const Scope *scope, int side) {
  const PairingParams *given = setup->params;
  Pairing *pairing = setup->state;
  PairingSide *own = &pairing->sides[side];
  own->eta = compile_for_side(setup, scope, side, "eta", given->eta, NULL);
  own->phi = compile_for_side(setup, scope, side, "phi", given->phi, NULL);
  if (scope && !pairing->makes_pairs) return;
  const int input = input_of_side(pairing, side);
  const char *pt = pt_expression(scope ? size_column(setup, input) : NULL);
  own->pt = compile_for_side(setup, scope, side, "pt", given->pt, pt);
  own->mass = compile_for_side(setup, scope, side, "mass", given->mass,
                               scope && rf_setup_has(setup, input, "mass") ? "mass" : "0");
}

static void compile_pair(RfSetup *setup, const Scope *scope) {
  const PairingParams *given = setup->params;
  Pairing *pairing = setup->state;
  if (*given->where) pairing->where = compile_expression(setup, scope, "where", given->where);
  pairing->columns = NEW(setup->pool, Expression, given->columns.count);
  for (int i = 0; i < given->columns.count; i++)
    pairing->columns[i] = compile_expression(
        setup, scope, rf_text(setup->pool, "columns.%s", given->columns.names[i]),
        expression_text(given->columns, i));
}

void check_pairing(RfSetup *setup) {
  for (int side = 0; side < N_SIDES; side++) compile_side(setup, NULL, side);
  compile_pair(setup, NULL);
}

static void need_keys(RfSetup *setup, int input, PairingSide *side) {
  const RfTableType *type = rf_setup_input_type(setup, input);
  const char *key = type->row_name ? NULL : type->key;
  side->keys = rf_split_text(setup->pool, key, " ");
  rf_setup_need(setup, input, key);
}

void configure_pairing(RfSetup *setup, bool makes_pairs) {
  const PairingParams *given = setup->params;
  Pairing *pairing = setup->state;
  pairing->makes_pairs = makes_pairs;
  pairing->has_others = rf_setup_has(setup, OTHERS, NULL);
  pairing->same_table = !pairing->has_others || rf_setup_same_table(setup, ROWS, OTHERS);
  for (int side = 0; side < N_SIDES; side++) {
    const int input = input_of_side(pairing, side);
    compile_side(setup, &(Scope){given->constants, .sides = {{input, ""}}}, side);
    if (makes_pairs || pairing->same_table) need_keys(setup, input, &pairing->sides[side]);
  }
  const Scope scope = {
      given->constants,
      {{ROWS, makes_pairs ? "first." : ""},
       {input_of_side(pairing, 1), makes_pairs ? "second." : "other."}},
      .given = rf_split_text(setup->pool, makes_pairs ? PAIR_QUANTITIES : PAIR_DISTANCES, " ")};
  compile_pair(setup, &scope);
  for (int i = 0; i < given->columns.count; i++)
    rf_setup_add_column(setup, 0, expression_column(given->columns, i));
}

void prepare_pairing(RfSetup *setup) {
  Pairing *pairing = setup->state;
  for (int s = 0; s < N_SIDES; s++) {
    PairingSide *side = &pairing->sides[s];
    Expression *expressions[] = {&side->pt, &side->eta, &side->phi, &side->mass};
    for (int i = 0; i < COUNT_OF(expressions); i++) place_expression(setup, expressions[i]);
    side->forms = NEW(setup->pool, ColumnForm, side->keys.count);
    for (int i = 0; i < side->keys.count; i++)
      side->forms[i] = form_of_column(setup, input_of_side(pairing, s), side->keys.items[i]);
  }
  place_expression(setup, &pairing->where);
  for (int i = 0; i < ((const PairingParams *)setup->params)->columns.count; i++)
    place_expression(setup, &pairing->columns[i]);
}

// The first so many of the side's keys. If that is none, the rows' numbers.
static const int64_t *keys_of(RfWork *work, int side, int n_keys) {
  const Pairing *pairing = work->state;
  const PairingSide *own = &pairing->sides[side];
  const int input = input_of_side(pairing, side);
  const Rows rows = rf_work_rows(work, input);
  int64_t *keys = SCRATCH(work, int64_t, (int64_t)max_i32(n_keys, 1) * rows.count);
  if (n_keys == 0) take_keys(work->on, rows.count, &(KeyArgs){rows, .keys = keys});
  for (int64_t i = 0; i < n_keys; i++)
    take_keys(work->on, rows.count,
              &(KeyArgs){rows, own->forms[i], rf_work_column(work, input, own->keys.items[i]),
                         keys + i * rows.count});
  return keys;
}

const int64_t *names_of_rows(RfWork *work, int side) {
  return keys_of(work, side, ((const Pairing *)work->state)->sides[side].keys.count == 1);
}

static PairSide begin_side(RfWork *work, int side, bool with_keys) {
  const Pairing *pairing = work->state;
  const PairingSide *own = &pairing->sides[side];
  PairSide made = {rf_work_rows(work, input_of_side(pairing, side)),
                   evaluate(work, &own->eta, NULL), evaluate(work, &own->phi, NULL),
                   .keys = with_keys ? keys_of(work, side, own->keys.count) : NULL};
  if (!pairing->makes_pairs) return made;
  const MomentumArgs args = {evaluate(work, &own->pt, NULL), made.eta, made.phi,
                             evaluate(work, &own->mass, NULL),
                             SCRATCH(work, FourMomentum, made.rows.count)};
  make_momenta(work->on, made.rows.count, &args);
  made.momenta = args.momenta;
  return made;
}

static void limit_work(RfWork *work, const PairSearch *search) {
  const Rows first = search->sides[0].rows, second = search->sides[1].rows;
  if (rf_work_allows(work, (int64_t)first.count * second.count)) return;
  const CandidateArgs args = {first, second, search->once, ZEROED(work, int64_t, 1)};
  count_candidates(work->on, work->n_events, &args);
  int64_t total;
  rf_work_read(work, &total, args.total, sizeof total);
  rf_work_limit(work, total, "pairs");
}

PairSearch begin_search(RfWork *work, double radius) {
  const Pairing *pairing = work->state;
  const bool once = pairing->makes_pairs && !pairing->has_others;
  const bool with_keys = pairing->same_table && !once;
  PairSearch search = {.n_keys = with_keys ? max_i32(pairing->sides[0].keys.count, 1) : 0,
                       .once = once,
                       .radius = radius,
                       .computed =
                           pairing->where.given | (pairing->makes_pairs ? 0 : PAIR_DISTANCE_BITS),
                       .where = program_of(work, &pairing->where)};
  search.sides[0] = begin_side(work, 0, with_keys);
  search.sides[1] = pairing->has_others ? begin_side(work, 1, with_keys) : search.sides[0];
  limit_work(work, &search);
  return search;
}

PairValueArgs column_args(RfWork *work, PairSearch search, PairList list, int column) {
  const Expression *value = &((const Pairing *)work->state)->columns[column];
  const char *name = ((const PairingParams *)work->params)->columns.names[column];
  search.computed |= value->given;
  return (PairValueArgs){search, list, program_of(work, value),
                         rf_work_added_column(work, 0, name)};
}
