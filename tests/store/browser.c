#include "tests/store/browser.h"

#include <string.h>

#include "tests/support/support.h"

void need_chromium(void) {
  if (shell("command -v chromium").status != 0) skip();
}

// A probe adds lines to `findings`, which then take the page's place.
static const char ending[] =
    "findings.push(`images ${document.images.length}, "
    "requests ${performance.getEntriesByType('resource').length}`);\n"
    "findings.push(...[...document.querySelectorAll('.broken')].map(node => node.textContent));\n"
    "document.documentElement.replaceChildren(\n"
    "  element('pre', {}, `${findings.join('\\n')}\\nprobe finished`));\n";

// The sandbox is off because containers run as root; no name resolves.
const char *browse(const char *probe, const char *steps) {
  write_file("steps.js", rf_text(test_pool, "%s;\n%s", steps, ending));
  const Outcome outcome = shell(
      "(cat report.html; echo '<script>'; cat \"$RECOFLOW_SOURCE/tests/store/%s\" steps.js;"
      " echo '</script>') >probed.html;"
      " HOME=$PWD timeout 120 chromium --headless --no-sandbox --disable-gpu"
      " --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND'"
      " --window-size=1400,900 --enable-logging=stderr --dump-dom \"file://$PWD/probed.html\"",
      probe);
  if (strstr(outcome.err, ":CONSOLE")) fail_msg("%.600s", strstr(outcome.err, ":CONSOLE"));
  assert_contains(outcome.out, "\nimages 0, requests 0\nprobe finished</pre>");
  return outcome.out;
}

void assert_lines(const char *found, const char *lines) {
  const RfNames wanted = rf_split_text(test_pool, lines, "\n");
  for (int i = 0; i < wanted.count; i++) assert_contains(found, wanted.items[i]);
}
