#include "engine/base/build_id.h"

#include <link.h>

#include "recoflow/text.h"

typedef struct {
  const unsigned char *bytes;
  size_t size;
} BuildId;

static bool holds_this_code(const struct dl_phdr_info *object) {
  for (const ElfW(Phdr) *at = object->dlpi_phdr; at < object->dlpi_phdr + object->dlpi_phnum; at++)
    if (at->p_type == PT_LOAD &&
        (uintptr_t)build_id - object->dlpi_addr - at->p_vaddr < at->p_memsz)
      return true;
  return false;
}

static size_t padded(size_t size) { return (size + 3) / 4 * 4; }

static int search_object(struct dl_phdr_info *object, size_t size, void *found) {
  (void)size;
  if (!holds_this_code(object)) return 0;
  for (const ElfW(Phdr) *at = object->dlpi_phdr; at < object->dlpi_phdr + object->dlpi_phnum;
       at++) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const unsigned char *notes = (const unsigned char *)(object->dlpi_addr + at->p_vaddr);
    for (size_t next = 0; at->p_type == PT_NOTE && next + sizeof(ElfW(Nhdr)) < at->p_memsz;) {
      const ElfW(Nhdr) *note = (const void *)(notes + next);
      const char *name = (const char *)(note + 1);
      next += sizeof *note + padded(note->n_namesz);
      if (note->n_type == NT_GNU_BUILD_ID && rf_same_text(name, ELF_NOTE_GNU))
        *(BuildId *)found = (BuildId){notes + next, note->n_descsz};
      next += padded(note->n_descsz);
    }
  }
  return 1;
}

const char *build_id(RfPool *pool) {
  BuildId id = {0};
  dl_iterate_phdr(search_object, &id);
  char *digits = NEW(pool, char, 2 * id.size + 1);
  for (size_t i = 0; i < id.size; i++) snprintf(digits + 2 * i, 3, "%02x", id.bytes[i]);
  return digits;
}
