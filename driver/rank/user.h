/* SPDX-License-Identifier: GPL-2.0 */
/* Telling users apart, and counting the ranks of each. */
#ifndef DPU_DRIVER_USER_H
#define DPU_DRIVER_USER_H

#include <linux/list.h>
#include <linux/uidgid.h>

/*
 * Containers often run under one user id, so a user is an id in a pair of namespaces. It holds a
 * reference to each, lest a later container get the same address. Zeroed, it is nobody.
 */
struct dpu_user {
	kuid_t uid;
	struct user_namespace *user_ns;
	struct pid_namespace *pid_ns;
};

/* @user must be nobody. */
void dpu_user_set_current(struct dpu_user *user);
void dpu_user_copy(struct dpu_user *to, const struct dpu_user *from);
void dpu_user_clear(struct dpu_user *user);

static inline bool dpu_user_same(const struct dpu_user *a, const struct dpu_user *b)
{
	return uid_eq(a->uid, b->uid) && a->user_ns == b->user_ns && a->pid_ns == b->pid_ns;
}

/* One rank on a user's account. */
struct dpu_charge {
	struct list_head link;
	kuid_t payer;
};

/* Charges the caller, or gives -EDQUOT. */
int dpu_charge_rank(struct dpu_charge *charge);
void dpu_uncharge_rank(struct dpu_charge *charge);

#endif
