// From the text of an expression to its steps. The grammar and the precedence are Python's.
#pragma once

#include "kernels/tables/program.h"
#include "recoflow/text.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

enum { MAX_EXPRESSION_LENGTH = 4096, MAX_STEPS = 8192 };

typedef struct {
  int length;
  Instruction *code; // names are still OP_NAME
  RfNames names;
  int *places;  // of each name's first use: a character, counted from 0
  RfNames cuts; // the parts that `and` joins, if it was parsed as cuts
} Parsed;

// As cuts, its value is the first of them that fails, or -1. A mistake is an RF_USAGE failure whose
// message begins with its place in the text.
Parsed parse_expression(RfPool *pool, const char *text, bool as_cuts);

// "at character 5 of 'abs(etaa) < 2'"
const char *place_in_expression(RfPool *pool, const char *text, int at);
