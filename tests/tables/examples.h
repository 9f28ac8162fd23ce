// The examples of docs/expressions.md.
#pragma once

#include "tests/support/support.h"

// Writes z.yaml, isolated.yaml and matched.yaml as the page has them.
void write_examples(void);

// Writes muons.csv. Each event has two muons of opposite charge with a mass of 91.5, the rows 0 and
// 1, and then up to three soft ones.
void write_muons(int n_events);
