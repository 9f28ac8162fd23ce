// The installed library as a host or a plug-in meets it: its names, headers and files.
#include "tests/support/support.h"

#define CFLAGS "-Wall -Wextra -Wpedantic -Werror -fsyntax-only $(pkg-config --cflags recoflow)"
#define LIBRARY "\"installed/$RECOFLOW_LIBDIR/librecoflow.so\""

static const char *output_of(const char *line) {
  const Outcome outcome = shell("set -e\n%s", line);
  if (outcome.status != 0) fail_msg("%s: status %d\n%s", line, outcome.status, outcome.err);
  return outcome.out;
}

static void list_exports(void) {
  assert_contains(output_of("nm -DP --defined-only " LIBRARY " | cut -d ' ' -f 1 | tee exported"),
                  "rf_version\n");
}

TEST_CASE(only_rf_names_are_exported) {
  install_build();
  list_exports();
  assert_string_equal(output_of("sed /^rf_/d exported"), "");
}

TEST_CASE(the_library_finds_its_pipelines_however_it_was_loaded) {
  install_build();
  output_of(rf_text(test_pool,
                    "cc %s $(pkg-config --cflags recoflow) -o host "
                    "\"$RECOFLOW_SOURCE/tests/deployment/moving_host.c\"",
                    build_flags()));
  output_of("./host " LIBRARY);
  output_of("LD_LIBRARY_PATH=\"installed/$RECOFLOW_LIBDIR\" ./host librecoflow.so.0");
  output_of("ln -s " LIBRARY " link.so && ./host ./link.so");
  output_of("./host \"$RECOFLOW_BUILD/librecoflow.so\"");
}

TEST_CASE(the_library_has_a_soname_and_a_build_id_and_calls_itself_directly) {
  install_build();
  assert_contains(output_of("readelf --dynamic " LIBRARY), "[librecoflow.so.0]");
  assert_contains(output_of("readelf --notes " LIBRARY), "Build ID");
  assert_string_equal(output_of("readelf --relocs --wide " LIBRARY " | sed '/ rf_/!d'"), "");
}

TEST_CASE(each_header_compiles_alone) {
  install_build();
  output_of("for header in installed/include/*.h installed/include/recoflow/*.h; do\n"
            "  echo \"#include <${header#installed/include/}>\" | cc -std=c11 " CFLAGS " -x c -\n"
            "done");
  output_of("echo '#include <recoflow.h>' | c++ -std=c++11 " CFLAGS " -x c++ -");
}

TEST_CASE(a_host_built_with_pkg_config_finds_the_library) {
  install_build();
  write_file("host.c", "#include <recoflow.h>\n#include <stdio.h>\n"
                       "int main(void) { puts(rf_version()); }\n");
  output_of(
      rf_text(test_pool, "cc %s host.c $(pkg-config --cflags --libs recoflow)", build_flags()));
  assert_string_equal(output_of("./a.out"), RECOFLOW_VERSION "\n");
  assert_contains(output_of("pkg-config --variable=plugin_cflags recoflow"), "-ffp-contract=off");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(only_rf_names_are_exported),
      TEST(the_library_finds_its_pipelines_however_it_was_loaded),
      TEST(the_library_has_a_soname_and_a_build_id_and_calls_itself_directly),
      TEST(each_header_compiles_alone),
      TEST(a_host_built_with_pkg_config_finds_the_library)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
