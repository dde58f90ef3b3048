/* SPDX-License-Identifier: MIT */
/* For the tests that run as root in the testbed, and that change and watch the machine. */
#ifndef DPU_SELFTESTS_LIBRARY_SERVER_H
#define DPU_SELFTESTS_LIBRARY_SERVER_H

#include "selftests/library/subject.h"

#define RANK0 "rankPath=/dev/dpu_rank0"
#define CLASS "/sys/class/dpu_rank/"
#define SYSFS CLASS "dpu_rank0/"
#define PARAMETERS "/sys/module/dpu/parameters/"

/* The text lasts until the test ends. */
const char *read_text(const char *path);
u64 read_number(const char *path);
void write_text(const char *path, const char *text);

/* Puts back whatever a test may change: settings, limits, the user and /dev. */
int restore_server(void **state);
#define SERVER_TEST(name) TEST_WITH(name, NULL, restore_server)

/*
 * Starts to note each open() of a rank's node or product data that succeeds, by any process.
 * opened() then gives those since its last call, in order: "0" for the node of rank 0, "v0" for
 * its product data.
 */
void watch_opens(void);
const char *opened(void);

/* If not NULL, called on the library's thread just before it opens a node of a rank. */
extern void (*before_open)(const char *path);

#endif
