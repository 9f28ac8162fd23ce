#include "modules/calo/moment_plan.h"

#include <ctype.h>

#include "recoflow/text.h"

typedef struct {
  const char *name; // as formulas spell it
  const char *formula;
  size_t flag; // its place in a MomentPlan
  int stage;   // when it is worked out; 0 if that follows from what it uses
} Definition;

// A pass has two stages: its sums, then what is derived from them.
#define SUMS_OF(pass) (2 * (pass)-1)
#define END_OF(pass) (2 * (pass))
#define FLAG(member) offsetof(MomentPlan, member)

static const Definition definitions[] = {
    {"sampling", "", FLAG(samplings), 0},
    {"sampling.rim", "", FLAG(rims), 0},
    {"args->entrances", "", FLAG(entrances), 0},
#define CELL(Type, name, formula) {"cell." #name, #formula, FLAG(cell.name), 0},
#define LOAD CELL
#define SUM(pass, name, term) {"cluster->" #name, #term, FLAG(cluster.name), SUMS_OF(pass)},
#define GREATEST SUM
#define SAMPLING_SUM(name, term) {"cluster->" #name, #term, FLAG(cluster.name), SUMS_OF(1)},
#define DERIVED(pass, Type, name, formula) \
  {"cluster->" #name, #formula, FLAG(cluster.name), END_OF(pass)},
#include "kernels/calo/moments.def"
};

static const Definition moments[] = {
#define MOMENT(Type, name, unit, meaning, formula) {#name, #formula, 0, 0},
#include "kernels/calo/moments.def"
};

static const char always_needed[] = "cluster->weight"
#define KINEMATIC(Type, name, unit, meaning, formula) " " #formula
#include "kernels/calo/moments.def"
    ;

static bool is_name_letter(char letter) { return isalnum((unsigned char)letter) || letter == '_'; }

// Where a formula next has this name, and not a longer one or a field of that name; or NULL.
static const char *next_mention(const char *formula, const char *from, const char *name) {
  for (const char *at = strstr(from, name); at; at = strstr(at + 1, name)) {
    const bool starts = at == formula || !(is_name_letter(at[-1]) || at[-1] == '.');
    if (starts && !is_name_letter(at[strlen(name)])) return at;
  }
  return NULL;
}

// A formula that handed on all of `cluster`, say, would read values that the plan leaves out.
static void check_names_its_fields(const char *formula, const char *name, const char *accessor) {
  for (const char *at = next_mention(formula, formula, name); at;
       at = next_mention(formula, at + 1, name)) {
    const char *after = at + strlen(name);
    if (strncmp(after, accessor, strlen(accessor)) != 0 || !is_name_letter(after[strlen(accessor)]))
      rf_fail(RF_FAILED, "moments.def: '%s' hides what it needs; write each value as %s%sNAME",
              formula, name, accessor);
  }
}

// Adds all that a formula uses, of the first `count` definitions, and returns the latest stage.
static int add_needs(MomentPlan *plan, const char *formula, int count) {
  check_names_its_fields(formula, "cluster", "->");
  check_names_its_fields(formula, "cell", ".");
  check_names_its_fields(formula, "sampling", ".");
  int latest = 0;
  for (int i = 0; i < COUNT_OF(definitions); i++) {
    const Definition *used = &definitions[i];
    if (!next_mention(formula, formula, used->name)) continue;
    if (i >= count)
      rf_fail(RF_FAILED, "moments.def: %s must be defined above '%s'", used->name, formula);
    ((bool *)plan)[used->flag] = true;
    const int ready = add_needs(plan, used->formula, i);
    const bool is_sum = used->stage % 2;
    if (used->stage > END_OF(N_PASSES) || (used->stage && ready > used->stage - is_sum))
      rf_fail(RF_FAILED, "moments.def: %s needs pass %d or later, and the last is %d", used->name,
              (ready + 1) / 2 + is_sum, N_PASSES);
    latest = max_i32(latest, max_i32(used->stage, ready));
  }
  return latest;
}

void add_formula_to_plan(MomentPlan *plan, const char *formula) {
  const int stage = add_needs(plan, formula, COUNT_OF(definitions));
  plan->n_passes = max_i32(plan->n_passes, (stage + 1) / 2);
}

MomentPlan basic_moment_plan(void) {
  MomentPlan plan = {0};
  add_formula_to_plan(&plan, always_needed);
  return plan;
}

void add_moment_to_plan(MomentPlan *plan, const char *name) {
  for (int i = 0; i < COUNT_OF(moments); i++)
    if (rf_same_text(moments[i].name, name)) add_formula_to_plan(plan, moments[i].formula);
}
