// SPDX-License-Identifier: MIT
typedef float real;
typedef double other_real;
typedef unsigned int word;

#define FRACTION_BITS 23

#include "real.h"
