#include "engine/base/system.h"
#include "engine/cli/command.h"

static Status list(Pool *pool, Names arguments) {
  (void)arguments;
  const Names names = list_folder(pool, shipped_path(pool, "configs"), ".yaml");
  for (int i = 0; i < names.count; i++) puts(names.items[i]);
  return STATUS_DONE;
}

const Command list_command = {
    .name = "list", .arguments = "", .summary = "List the named pipelines", .main = list};
