// CSV as people save it gives the clean file's result, or a message with the place and the cause.
#include <inttypes.h>
#include <stdlib.h>

#include "engine/source/files/number.h"
#include "tests/input/sample.h"

static const char clean[] = "event,x,module\n1,0.5,7\n1,-1.25,8\n2,1000,9\n";
static const char clean_result[] = "1: 0.5/7 -1.25/8; 2: 1000/9";

static const char *describe_text(const char *content) {
  write_file("hits.csv", content);
  return describe("hits.csv");
}

TEST_CASE(other_spellings_give_the_same_result) {
  static const char *const forms[] = {
      clean,
      "event,x,module\r\n1,0.5,7\r\n1,-1.25,8\r\n2,1000,9\r\n",
      "event,x,module\r1,0.5,7\r1,-1.25,8\r2,1000,9\r",
      "event,x,module\n1,0.5,7\n1,-1.25,8\n2,1000,9",
      "\xef\xbb\xbf\"event\",x,module\n1,0.5,7\n1,-1.25,8\n2,1000,9\n",
      "event;x;module\n1;0.5;7\n1;-1.25;8\n2;1000;9\n",
      "sep=;\nevent;x;module\n1;0,5;7\n1;-1,25;8\n2;1,0E+03;9\n",
      "event\tx\tmodule\n1\t0,5\t7\n1\t-1,25\t8\n2\t1000\t9\n",
      "event,x,module\n1,\"0,5\",7\n1,\"-1,25\",8\n2,1000,9\n",
      "event|x|module\n1|0.5|7\n1|-1.25|8\n2|1000|9\n",
      "  event     x  module\n      1   0.5       7\n      1 -1.25       8 \n      2  1000       "
      "9\n",
      "\"event\",\"x\",\"module\"\n\"1\",\"0.5\",\"7\"\n\"1\",\" "
      "-1.25\",\"8\"\n\"2\",\"1000\",\"9\"\n",
      "event , x,\tmodule \n 1 , 0.5, 7\n1,-1.25 , \"8\"\n2,1000,9 \n",
      "\n\nevent,x,module\n\n1,0.5,7\n,,\n1,-1.25,8\n  \n2,1000,9\n\n\n",
      "# event, x, module\n# \"more\nevent,x,module\n# one\n1,0.5,7\n1,-1.25,8\n2,1000,9\n# end\n",
      "Hits by event and module along "
      "x\nExported,2026,12\n\nevent,x,module\n1,0.5,7\n1,-1.25,8\n2,1000,9\n",
      "\"event\" \"x\" \"module\"\n\"1\" 1 0.5 7\n\"2\" 1 -1.25 8\n\"3\" 2 1000 9\n",  // R
      "# event x module\n1,0.5,7\n1,-1.25,8\n2,1000,9\n",                              // numpy
      "#class tools::wcsv::ntuple\n#title Hits\n#separator 44\n#vector_separator 59\n" // Geant4
      "#column int event\n#column double x\n#column int module\n1,0.5,7\n1,-1.25,8\n2,1000,9\n",
      "MODULE,X,Event\n7,0.5,1\n8,-1.25,1\n9,1000,2\n",
      "X,x,event,module\n3,0.5,1,7\n3,-1.25,1,8\n3,1000,2,9\n",
      ",event,x,module\n0,1,0.5,7\n1,1,-1.25,8\n2,2,1000,9\n",
      "\tevent\tx\tmodule\n0\t1\t0.5\t7\n1\t1\t-1.25\t8\n2\t2\t1000\t9\n",
      "#,event,x,module\n0,1,0.5,7\n1,1,-1.25,8\n2,2,1000,9\n",
      "event,x,module,\n1,0.5,7,\n1,-1.25,8\n2,1000,9,,\n",
      "note,event,x,module\n\"a, \"\"b\"\"\n3,4\",1,0.5,7\n5\" \xe9,1,-1.25,8\n,2,1000,9\n",
      "# event x module\n1.000000000000000000e+00 5e-01 7.0\n1. -1.25 +8\n02 1E3 9.00\n",
  };
  for (int i = 0; i < COUNT_OF(forms); i++)
    if (!rf_same_text(describe_text(forms[i]), clean_result))
      fail_msg("%s\ngave %s", forms[i], describe("hits.csv"));
}

TEST_CASE(an_optional_column_is_not_missed_for_its_spelling) {
  const char *expected = describe_text("x,module,particle_id\n1,2,3\n");
  assert_string_equal(expected, "0: 1/2/3");
  assert_string_equal(describe_text("x,module,Particle ID\n1,2,3\n"), expected);
  assert_string_equal(describe_text("_x,x,module,particleId\n9,1,2,3\n"), expected);
  assert_refusal(describe_text("x,module,particleId,Particle ID\n1,2,3,4\n"), "there twice");
  assert_refusal(describe_text("x,module,weight (g)\n1,2,3\n"),
                 "hits.csv:1|'weight (g)' has a unit");
  assert_refusal(describe_text("x [mm],module\n1,2\n"), "hits.csv:1|'x [mm]' has a unit");
}

TEST_CASE(what_cannot_be_read_is_named) {
  static const char *const cases[][2] = {
      {"", "hits.csv: the file is empty"},
      {"\n\n", "hits.csv: no header"},
      {"1,0.5,7\n2,1,3\n", "hits.csv:1: no column 'x'"},
      {"Title\nevent,x,modul\n1,2,3\n", "hits.csv:2: no column 'module'|event, x, modul"},
      {"1,0.5,7\nevent,x,module\n2,1,3\n", "hits.csv:1"},
      {"x,module,x\n1,2,3\n", "hits.csv:1|'x' is there twice"},
      {"x,module\ncm,id\n1,2\n", "hits.csv:2|column 'x' is 'cm'"},
      {"x,module\n1,2\nx,module\n1,2\n", "hits.csv:3|the header again"},
      {"x,module\n1,2\n\nnan,2\n", "hits.csv:4|column 'x' is 'nan'|finite"},
      {"x,module\r\n1,2\r\n-inf,2\r\n", "hits.csv:3|'-inf'"},
      {"x,module\n1e39,2\n", "hits.csv:2|'1e39'"},
      {"x,module\n#N/A,2\n", "hits.csv:2|'#N/A'"},
      {"x,module\n,2\n", "hits.csv:2|column 'x' is empty"},
      {"x,module\n1,65536\n", "hits.csv:2|0 to 65535"},
      {"x,module\n1,-1\n", "hits.csv:2|0 to 65535"},
      {"x,module\n1,2.5\n", "hits.csv:2|whole number"},
      {"x,module\n1,2 3\n", "hits.csv:2|'2 3'"},
      {"x,module,particle\n1,2,4.50587E+15\n", "hits.csv:2|exact whole number"},
      {"x,module,particle\n1,2,9223372036854775808\n", "hits.csv:2|2^63"},
      {"x,module\n1,5,2\n", "hits.csv:2|3 fields|line 1 has 2"},
      {"x,module,unread\n1,2,3\n1,2", "hits.csv:3|2 fields|cut short"},
      {"x,module\n1,2\n\"1,2\n1,2\n", "hits.csv:3|quote is never closed"},
      {"x;module\n1,5;2\n1.5;2\n", "hits.csv:3|'1.5' and '1,5' on line 2"},
      {"x;module\n1.234,5;2\n", "hits.csv:2|'1.234,5'|thousands"},
      {"x;module\n1.234;2\n", "hits.csv:2|'1.234'|thousands"},
      {"x,module\n1,\"2,000\"\n", "hits.csv:2|'2,000'|thousands"},
  };
  for (int i = 0; i < COUNT_OF(cases); i++) assert_refusal(describe_text(cases[i][0]), cases[i][1]);
}

TEST_CASE(a_printed_tree_is_refused_with_the_remedy) {
  assert_refusal(describe_text("*******************\n*  Row *  x *  module *\n*******************\n"
                               "*  0 *  0.5 *  7 *\n"),
                 "hits.csv:2|TTree::Scan|ROOT file");
}

TEST_CASE(binary_and_oversized_files_are_refused) {
  write_file("clean.csv", clean);
  shell("iconv -t UTF-16 clean.csv > wide.csv;"
        "(cat clean.csv; head -c 100 /dev/zero) > padded.csv;"
        "(cat clean.csv; head -c 2000000 /dev/zero | tr '\\0' 1) > long.csv;"
        "(cat clean.csv; head -c 20000 /dev/zero | tr '\\0' ,; echo 1) > fields.csv;"
        "printf '#%%01000000d\\n' 0 | gzip > comment.gz; gzip < clean.csv > bomb.csv.gz;"
        "for i in $(seq 100); do cat comment.gz; done >> bomb.csv.gz; mkfifo pipe.csv");
  assert_refusal(describe("wide.csv"), "wide.csv:1|UTF-8");
  assert_refusal(describe("padded.csv"), "padded.csv:5|zero bytes");
  assert_refusal(describe("long.csv"), "long.csv:5|1 MiB");
  assert_refusal(describe("fields.csv"), "fields.csv:5|16,384");
  assert_refusal(describe("bomb.csv.gz"), "bomb.csv.gz|200 times");
  assert_refusal(describe("pipe.csv"), "pipe.csv|not a plain file");
}

TEST_CASE(nothing_after_a_gzip_member_is_dropped) {
  write_file("hits.csv", clean);
  succeed("head -n 2 hits.csv | gzip >first; tail -n +3 hits.csv | gzip >second;"
          " cat first second >two.csv.gz; tail -n +3 hits.csv | cat first - >plain.csv.gz;"
          " head -c 1 second | cat first - >cut.csv.gz;"
          " (printf x; tail -c +2 second) | cat first - >damaged.csv.gz");
  assert_string_equal(describe("two.csv.gz"), clean_result);
  succeed("(head -c 512 /dev/zero; echo) | cat two.csv.gz - >padded.csv.gz");
  assert_string_equal(describe("padded.csv.gz"), clean_result);
  assert_refusal(describe("plain.csv.gz"), "plain.csv.gz|no gzip data");
  assert_refusal(describe("cut.csv.gz"), "cut.csv.gz|no gzip data");
  assert_refusal(describe("damaged.csv.gz"), "damaged.csv.gz|no gzip data");
}

TEST_CASE(a_damaged_gzip_file_is_refused_or_unharmed) {
  write_file("hits.csv", clean);
  succeed("gzip hits.csv");
  assert_string_equal(describe("hits.csv.gz"), clean_result);
  assert_damage_is_noticed("hits.csv.gz");
}

static void assert_rounded_as_libc(const char *field) {
  Spelling spelling;
  float single = 0;
  double full = 0;
  const bool fits = parse_number(field, TYPE_F32, &single, &spelling);
  assert_true(parse_number(field, TYPE_F64, &full, &spelling));
  const float expected = strtof(field, NULL);
  if (fits != (bool)isfinite(expected) || float_bits(single) != float_bits(expected) ||
      full != strtod(field, NULL))
    fail_msg("%s became %a and %a", field, (double)single, full);
}

TEST_CASE(reals_are_rounded_correctly) {
  for (int trial = 0; trial < 100000; trial++) {
    const uint64_t random = sample_random(trial);
    // Halfway between two floats is where rounding by way of a double goes wrong.
    const uint32_t bits = (uint32_t)random % 0x7f7fffffU;
    const double halfway = ((double)bits_float(bits) + (double)bits_float(bits + 1)) / 2;
    char field[64];
    snprintf(field, sizeof field, "%.*g", 1 + (int)((random >> 32) % 24),
             trial % 2 ? halfway : -halfway);
    assert_rounded_as_libc(field);
  }
  const char *const edges[] = {"-0",
                               "-0.0",
                               ".5",
                               "1e-46",
                               "1e-400",
                               "3.4028235e38",
                               "16777217",
                               "3.4028236e38",
                               "18446744073709551616",
                               "0.000000000000000000000000001"};
  for (int i = 0; i < COUNT_OF(edges); i++) assert_rounded_as_libc(edges[i]);
}

TEST_CASE(integers_are_exact_to_the_ends_of_their_range) {
  Spelling spelling;
  int64_t value = 0;
  for (int trial = 0; trial < 1000; trial++) {
    const int64_t expected = (int64_t)sample_random(trial) >> (trial % 64);
    assert_true(
        parse_number(rf_text(test_pool, "%" PRId64, expected), TYPE_I64, &value, &spelling));
    assert_true(value == expected);
  }
  assert_true(parse_number("-9223372036854775808", TYPE_I64, &value, &spelling));
  assert_true(value == INT64_MIN);
  assert_true(parse_number("18446744073709551615", TYPE_U64, &value, &spelling));
  assert_true(value == -1);
  assert_true(parse_number("True", TYPE_I64, &value, &spelling));
  assert_true(value == 1);
  assert_false(parse_number("18446744073709551616", TYPE_U64, &value, &spelling));
  assert_false(parse_number("9007199254740993.0", TYPE_I64, &value, &spelling));
  assert_true(parse_number("-128", TYPE_I8, &value, &spelling));
  assert_false(parse_number("128", TYPE_I8, &value, &spelling));
}

TEST_CASE(mangled_text_is_read_or_refused_with_its_place) {
  static const char alphabet[] = ",;\t \"\r\n#.-e019x";
  for (int trial = 0; trial < 500; trial++) {
    char *mangled = rf_text(test_pool, "%s", clean);
    for (int change = 0; change <= trial % 4; change++) {
      const uint64_t random = sample_random(4 * trial + change);
      mangled[random % strlen(clean)] = alphabet[(random >> 32) % strlen(alphabet)];
    }
    const char *result = describe_text(mangled);
    if (strstr(result, "ed: ")) assert_refusal(result, "hits.csv:");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(other_spellings_give_the_same_result),
                                     TEST(an_optional_column_is_not_missed_for_its_spelling),
                                     TEST(what_cannot_be_read_is_named),
                                     TEST(a_printed_tree_is_refused_with_the_remedy),
                                     TEST(binary_and_oversized_files_are_refused),
                                     TEST(nothing_after_a_gzip_member_is_dropped),
                                     TEST(a_damaged_gzip_file_is_refused_or_unharmed),
                                     TEST(reals_are_rounded_correctly),
                                     TEST(integers_are_exact_to_the_ends_of_their_range),
                                     TEST(mangled_text_is_read_or_refused_with_its_place)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
