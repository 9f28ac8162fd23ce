#include "tests/plugins/building.h"

#include <stdlib.h>

int enter_installed(void **state) {
  const int status = enter_scratch(state);
  const char *prefix = install_build();
  setenv("RECOFLOW", rf_text(test_pool, "%s/bin/recoflow", prefix), 1);
  setenv("TEMPLATE", rf_text(test_pool, "%s/share/recoflow/examples/plugin", prefix), 1);
  return status;
}

Outcome compile_plugin(const char *library, const char *arguments) {
  return shell(
      "LC_ALL=C cc -std=c11 -O1 -shared -fPIC %s -o %s %s -lm"
      " $(pkg-config --variable=plugin_cflags recoflow) $(pkg-config --cflags --libs recoflow)",
      build_flags(), library, arguments);
}

void build_plugin(const char *library, const char *arguments) {
  const Outcome outcome = compile_plugin(library, arguments);
  if (outcome.status != 0) fail_msg("%s does not compile:\n%s", library, outcome.err);
}

void assert_failed(Outcome outcome, int status, const char *pieces) {
  if (outcome.status != status)
    fail_msg("status %d, not %d, for '%s':\n%s", outcome.status, status, pieces, outcome.err);
  assert_contains_all(outcome.err, pieces);
}
