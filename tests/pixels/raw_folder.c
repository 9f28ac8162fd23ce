#include "tests/pixels/raw_folder.h"

#include "engine/source/files/dataset.h"
#include "modules/pixels/conditions.h"

void write_raw_file(RawFile file) {
  FILE *out = fopen(file.path, "wb");
  assert_non_null(out);
  assert_int_equal(fwrite(file.bytes, 1, file.size, out), file.size);
  assert_int_equal(fclose(out), 0);
}

void write_with_word(RawFile file, size_t offset, uint32_t word) {
  file.bytes = rf_pool_copy(test_pool, file.bytes, file.size);
  memcpy(file.bytes + offset, &word, sizeof word);
  write_raw_file(file);
}

RawFolder write_raw_folder(int n_events) {
  recoflow("export cms-pixel-raw --simulate %d " FEW_TRACKS " --format npz -o npz", n_events);
  assert_int_equal(shell("mkdir data").status, 0);
  RfFileTable all_words = raw_file;
  all_words.kind = FILE_GEOMETRY;
  const RfFileTable *tables[] = {&all_words,  &feds_file,    &cabling_file,
                                 &gains_file, &sensors_file, &beam_spot_file};
  RawFolder folder;
  for (int i = 0; i < N_RAW_FILES; i++) {
    const RfTable *read =
        &read_static_table(test_pool, (Readers){0}, &(TableRequest){.table = tables[i]},
                           (RfNames){0}, i == RAW ? "npz" : "npz/geometry", 1)
             ->table;
    folder.files[i] =
        (RawFile){rf_text(test_pool, "data/%s.bin", tables[i]->name), read->columns[0],
                  (size_t)read->rows.count * tables[i]->type->columns[0].size};
    write_raw_file(folder.files[i]);
  }
  return folder;
}

// The counts and the layers' starts are near the ends of the files, and the coding of the gains is
// after their ranges.
static size_t offset_in(RawFile file, uint8_t where, uint32_t number) {
  enum { NEAR_AN_END = 2048 };
  const size_t within = where % 4 ? number % NEAR_AN_END % file.size : number % file.size;
  return (where % 4 == 1 ? file.size - 1 - within : within) & ~(size_t)3;
}

// Each edit has eight bytes: its kind, three for its place, and a value.
static void edit(RawFile *file, const uint8_t *bytes) {
  static const uint32_t extremes[] = {0, 1, 8, 0x7f7fffff, 0x7fc00000, 0x7ffffff8, 0xfffffff8};
  uint32_t place = 0, value, word;
  memcpy(&place, bytes + 1, 3);
  memcpy(&value, bytes + 4, sizeof value);
  const size_t offset = offset_in(*file, bytes[0], place);
  if (offset + sizeof word > file->size) return;
  memcpy(&word, file->bytes + offset, sizeof word);
  const int kind = bytes[0] / 4 % 16;
  word = kind < 8    ? word ^ 1u << value % 32
         : kind < 12 ? extremes[value % COUNT_OF(extremes)]
                     : value;
  memcpy(file->bytes + offset, &word, sizeof word);
  if (kind == 15) file->size = offset + 1 + value % sizeof word;
}

static RfStatus run_folder(void) {
  RfContext *context;
  RfPipeline *pipeline;
  RfRun *run;
  assert_int_equal(rf_context_new(&context), RF_OK);
  assert_int_equal(rf_pipeline_open(context, "cms-pixel-raw", NULL, &pipeline), RF_OK);
  assert_int_equal(rf_run_new(pipeline, &run), RF_OK);
  static const char *const options[][2] = {
      {"input", "data"}, {"backend", "cpu"}, {"threads", "1"}, {"debug", "separate"}};
  for (int i = 0; i < COUNT_OF(options); i++)
    assert_int_equal(rf_run_set(run, options[i][0], options[i][1]), RF_OK);
  const RfStatus status = rf_run_all(run);
  if (status == RF_FAILED) fail_msg("%s", rf_error());
  if (status == RF_USAGE) assert_contains(rf_error(), ".bin");
  rf_run_free(run);
  rf_pipeline_free(pipeline);
  rf_context_free(context);
  return status;
}

int run_damaged(const RawFolder *folder, const uint8_t *damage, size_t size) {
  const int chosen = size ? damage[0] % (2 * N_RAW_FILES) : RAW;
  const RawFile sound = folder->files[chosen < N_RAW_FILES ? chosen : RAW];
  RfPool *pool = rf_pool_new(test_pool);
  RawFile file = {sound.path, rf_pool_copy(pool, sound.bytes, sound.size), sound.size};
  for (size_t at = 1; at + 8 <= size; at += 8) edit(&file, damage + at);
  write_raw_file(file);
  rf_pool_free(pool);
  const RfStatus status = run_folder();
  write_raw_file(sound);
  return status;
}
