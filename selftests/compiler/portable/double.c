// SPDX-License-Identifier: MIT
typedef double real;
typedef float other_real;
typedef unsigned long word;

#define FRACTION_BITS 52

#include "real.h"
