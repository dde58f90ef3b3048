// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/mutex.h>
#include <linux/pid_namespace.h>
#include <linux/user_namespace.h>

#include "driver/params.h"
#include "driver/rank/user.h"

static DEFINE_MUTEX(charges_lock);
static LIST_HEAD(charges);

void dpu_user_set_current(struct dpu_user *user)
{
	user->uid = current_euid();
	user->user_ns = get_user_ns(current_user_ns());
	user->pid_ns = get_pid_ns(task_active_pid_ns(current));
}

void dpu_user_clear(struct dpu_user *user)
{
	if (user->pid_ns) {
		put_pid_ns(user->pid_ns);
		put_user_ns(user->user_ns);
	}
	*user = (struct dpu_user){};
}

void dpu_user_copy(struct dpu_user *to, const struct dpu_user *from)
{
	dpu_user_clear(to);
	*to = *from;
	get_user_ns(to->user_ns);
	get_pid_ns(to->pid_ns);
}

/* A rootless container has many ids to choose from, so the user who made it pays for them all. */
static kuid_t current_payer(void)
{
	kuid_t payer = current_euid();

	for (const struct user_namespace *ns = current_user_ns(); ns; ns = ns->parent) {
		if (!uid_eq(ns->owner, GLOBAL_ROOT_UID))
			payer = ns->owner;
	}
	return payer;
}

int dpu_charge_rank(struct dpu_charge *charge)
{
	unsigned int limit = dpu_param(max_ranks_per_user), count = 0;
	const struct dpu_charge *other;

	guard(mutex)(&charges_lock);
	charge->payer = current_payer();
	list_for_each_entry(other, &charges, link)
		count += uid_eq(other->payer, charge->payer);
	if (limit && count >= limit && !capable(CAP_SYS_RESOURCE))
		return -EDQUOT;
	list_add(&charge->link, &charges);
	return 0;
}

void dpu_uncharge_rank(struct dpu_charge *charge)
{
	guard(mutex)(&charges_lock);
	list_del(&charge->link);
}
