#include <stddef.h>

#include "engine/cli/program.h"

int main(int argc, const char **argv) { return recoflow_program(argc, argv, NULL); }
