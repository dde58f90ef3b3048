/* SPDX-License-Identifier: MIT */
/* The types of a tasklet's number. */
#ifndef __DPU_SYSDEF_H
#define __DPU_SYSDEF_H

typedef unsigned int sysname_t, thread_id_t;

#endif
