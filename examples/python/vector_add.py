# SPDX-License-Identifier: MIT
"""Usage: vector_add.py PROGRAM, the executable built from ../vector-add/kernel.c"""

import sys

import numpy as np

from dpu import DpuSet

NR_DPUS, NR_ELEMENTS = 64, 1000

if len(sys.argv) != 2:
    sys.exit(__doc__)

a = np.arange(NR_DPUS * NR_ELEMENTS, dtype=np.uint32).reshape(NR_DPUS, NR_ELEMENTS)
b = 3 * a + 1
total = np.zeros_like(a)

with DpuSet(nr_dpus=NR_DPUS, binary=sys.argv[1]) as dpus:
    dpus.nr_elements = np.array([NR_ELEMENTS], dtype=np.uint32)
    dpus.copy("a", list(a))
    dpus.copy("b", list(b))
    dpus.exec()
    dpus.copy(list(total), "sum")

if not np.array_equal(total, a + b):
    sys.exit("the sums are wrong")
print(f"Added {total.size} elements on {NR_DPUS} DPUs: all sums are correct")
