// The parser on seeded random text.
#include "recoflow/random.h"
#include "tests/tables/parsing.h"

static const char *any_of(Random *random, const char *words) {
  const RfNames all = rf_split_text(test_pool, words, " ");
  return all.items[random_index(random, all.count)];
}

static const char *sound_text(Random *random, int depth) {
  const int form = depth ? random_index(random, 5) : 0;
  if (form == 0) return any_of(random, "x first.pt 0 2 .5 1e308 3e-320 7.");
  const char *first = sound_text(random, depth - 1), *second = sound_text(random, depth - 1);
  if (form == 1) return rf_text(test_pool, "%s(%s)", any_of(random, "sin log10 - tan"), first);
  if (form == 2) return rf_text(test_pool, "(not where(%s, %s, 1))", first, second);
  return rf_text(test_pool, "%s %s %s", first, any_of(random, "+ - * / % ** < == and or"), second);
}

static const char *damaged(Random *random, const char *text) {
  const int length = (int)strlen(text), from = random_index(random, length + 1);
  const int to = min_i32(length, from + random_index(random, 3));
  const char byte[] = {(char)(1 + random_index(random, 255)), 0};
  return rf_text(test_pool, "%.*s%s%s", from, text,
                 random_index(random, 3) ? any_of(random, "( ) , . e e+ not * < = && 0x") : byte,
                 text + to);
}

TEST_CASE(any_text_is_refused_or_gives_sound_steps) {
  enum { ROUNDS = 2000 };
  Random random = random_stream(17, 0, 0);
  int refused = 0;
  for (int round = 0; round < ROUNDS; round++) {
    const char *text = sound_text(&random, 4);
    if (!check_parsing(text, round % 2)) fail_msg("refused: %s", text);
    for (int i = 0; i < 3; i++) refused += !check_parsing(text = damaged(&random, text), i % 2);
  }
  assert_in_range(refused, ROUNDS, 3 * ROUNDS - 1);
}

static const char *repeated(const char *before, const char *after, int count) {
  const char *text = "x";
  for (int i = 0; i < count; i++) text = rf_text(test_pool, "%s%s%s", before, text, after);
  return text;
}

TEST_CASE(the_limits_are_where_the_manual_says) {
  assert_true(check_parsing(repeated("(", ")", 64), false));
  assert_false(check_parsing(repeated("(", ")", 65), false));
  assert_true(check_parsing(repeated("1+(", ")", 63), false));
  assert_false(check_parsing(repeated("1+2*(", ")", 40), false));
  assert_false(check_parsing(repeated("-", "", 2000), false));
  assert_false(check_parsing(repeated("not ", "", 1000), true));
  assert_false(check_parsing(repeated("2**", "", 1000), false));
  assert_false(check_parsing(repeated("0<(", ")<1", 20), false)); // each level doubles its steps
  assert_true(check_parsing(rf_text(test_pool, "%s ", repeated("x+", "", 2047)), false));
  assert_false(check_parsing(repeated("x+", "", 2048), false));
}

int main(void) {
  const struct CMUnitTest tests[] = {TEST(any_text_is_refused_or_gives_sound_steps),
                                     TEST(the_limits_are_where_the_manual_says)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
