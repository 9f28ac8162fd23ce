// `recoflow diff` and `merge`, whose work is all in the database.
#include "engine/store/diff.h"
#include "engine/store/merge.h"
#include "engine/tools/tool.h"

static void diff(const Request *request) {
  diff_runs(request->pool, request->result, request->arguments.items[0],
            request->arguments.items[1]);
}

static void merge(const Request *request) {
  const Options *given = request->given;
  merge_runs(request->pool, request->result,
             &(MergeOptions){.shards = request->arguments,
                             .output = option_text(given, "output", RF_DEFAULT_DATABASE),
                             .label = option_text(given, "label", NULL),
                             .partial = has_option(given, "partial")});
}

const Tool diff_tool = {"diff", "", 2, 2, diff};
const Tool merge_tool = {"merge", "output= partial label=", 1, INT_MAX, merge};
