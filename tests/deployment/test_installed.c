// The installed library as a host or a plug-in meets it: its names, headers and files.
#include <string.h>

#include "tests/support/support.h"

#define CFLAGS "-Wall -Wextra -Wpedantic -Werror -fsyntax-only $(pkg-config --cflags recoflow)"
#define ARCHIVE "\"$RECOFLOW_BUILD/librecoflow.a\""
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

TEST_CASE(each_declared_function_is_exported) {
  install_build();
  list_exports();
  output_of(
      "for header in installed/include/*.h installed/include/recoflow/*.h; do\n"
      "  cc -std=c11 $(pkg-config --cflags recoflow) -fsyntax-only -aux-info listing -x c $header\n"
      "  sed -nE '/installed.*:NC . ?. extern /s/^[^(]*[ *](\\w+) \\(.*/\\1/p' listing\n"
      "done | sort -u >declared");
  assert_contains(output_of("cat declared"), "rf_run_push\n");
  // That one is for each plug-in to define.
  assert_string_equal(output_of("sort exported | comm -13 - declared"), "recoflow_plugin\n");
}

// Thread-local variables lie in other sections, and .data.rel.ro is written only by the loader.
TEST_CASE(the_library_has_no_writable_variables) {
  if (strstr(build_flags(), "-fsanitize")) skip(); // a sanitizer adds its own
  assert_contains(output_of("objdump --syms " ARCHIVE " | tee symbols"), " O .rodata");
  assert_string_equal(
      output_of(
          "awk '/file format/ {file = $1}\n"
          "/__device_stub__|__cudaFat|DW.ref|__ioinit|[nN]vtx/ {next} # what nvcc and NVTX add\n"
          "/ O (.data|.bss|.COM)/ && !/.data.rel.ro/ {print file, $NF}' symbols"),
      "");
}

TEST_CASE(the_library_leaves_the_terminal_signals_and_the_locale_to_its_host) {
  assert_contains(output_of("nm --print-file-name --undefined-only " ARCHIVE " | tee imported"),
                  " U malloc\n");
  assert_string_equal(output_of("sed -E '/ U _*(v?printf(_chk)?|puts|putchar|perror|stdout|stderr|"
                                "(sysv_)?signal|sigaction|exit|setlocale)$/!d' imported"),
                      "");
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
  // Its table types are data, which a host may hold a copy of, so the loader binds those.
  assert_string_equal(
      output_of("readelf --relocs --wide " LIBRARY " | sed '/ rf_/!d; /_type + 0/d'"), "");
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

TEST_CASE(an_old_nvcc_leaves_a_build_for_the_cpu) {
  write_file("bin/nvcc", "#!/bin/sh\necho 'Copyright (c) 2005-2022 NVIDIA Corporation'\n"
                         "echo 'Cuda compilation tools, release 11.8, V11.8.89'\n");
  const Outcome outcome = shell("chmod +x bin/nvcc && PATH=$PWD/bin:$PATH meson setup old "
                                "\"$RECOFLOW_SOURCE\" -Dtests=disabled"
                                " && ! grep HAVE_CUDA old/build.ninja");
  assert_int_equal(outcome.status, 0);
  assert_contains(outcome.out, "nvcc 11.8 is too old");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(an_old_nvcc_leaves_a_build_for_the_cpu),
      TEST(only_rf_names_are_exported),
      TEST(each_declared_function_is_exported),
      TEST(the_library_has_no_writable_variables),
      TEST(the_library_leaves_the_terminal_signals_and_the_locale_to_its_host),
      TEST(the_library_finds_its_pipelines_however_it_was_loaded),
      TEST(the_library_has_a_soname_and_a_build_id_and_calls_itself_directly),
      TEST(each_header_compiles_alone),
      TEST(a_host_built_with_pkg_config_finds_the_library)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
