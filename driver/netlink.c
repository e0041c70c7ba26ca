// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The generic netlink family, and the numbering of devices. Anyone may read
 * this family, so it must not carry results, hits or a count of hits.
 */
#include <linux/module.h>
#include <linux/xarray.h>
#include <net/genetlink.h>

#include "netlink.h"

/* The lock keeps a device bound while a request looks at it. */
static DEFINE_XARRAY_ALLOC(apu_devices);
static DEFINE_MUTEX(apu_devices_lock);

static struct genl_family apu_family;

static int apu_put_state(struct sk_buff *message, struct apu *apu, const char *reason)
{
	if (nla_put_u32(message, RETROSOC_APU_ATTR_INDEX, apu->index) ||
	    nla_put_u32(message, RETROSOC_APU_ATTR_STATE, apu->state) ||
	    (reason && *reason && nla_put_string(message, RETROSOC_APU_ATTR_REASON, reason)))
		return -EMSGSIZE;
	return 0;
}

static int apu_put_counters(struct sk_buff *message, struct apu *apu)
{
	struct nlattr *nest = nla_nest_start(message, RETROSOC_APU_ATTR_COUNTERS);

	if (!nest)
		return -EMSGSIZE;
	for (int id = RETROSOC_APU_COUNTER_SUBMITTED; id <= RETROSOC_APU_COUNTER_MAX; id++) {
		if (nla_put_u64_64bit(message, id, apu->counters[id], RETROSOC_APU_COUNTER_PAD))
			return -EMSGSIZE;
	}
	nla_nest_end(message, nest);
	return 0;
}

static int apu_put_device(struct sk_buff *message, struct apu *apu, u32 port, u32 sequence,
			  int flags)
{
	void *header;
	int ret;

	header = genlmsg_put(message, port, sequence, &apu_family, flags, RETROSOC_APU_CMD_GET);
	if (!header)
		return -EMSGSIZE;

	guard(mutex)(&apu->lock);
	ret = apu_put_state(message, apu, apu->reason) ?: apu_put_counters(message, apu);
	if (ret)
		genlmsg_cancel(message, header);
	else
		genlmsg_end(message, header);
	return ret;
}

static int apu_get_one(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *reply;
	struct apu *apu;
	int ret = -ENODEV;

	if (GENL_REQ_ATTR_CHECK(info, RETROSOC_APU_ATTR_INDEX))
		return -EINVAL;
	reply = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	if (!reply)
		return -ENOMEM;

	scoped_guard(mutex, &apu_devices_lock) {
		apu = xa_load(&apu_devices, nla_get_u32(info->attrs[RETROSOC_APU_ATTR_INDEX]));
		if (apu)
			ret = apu_put_device(reply, apu, info->snd_portid, info->snd_seq, 0);
	}
	if (ret) {
		nlmsg_free(reply);
		return ret;
	}
	return genlmsg_reply(reply, info);
}

static int apu_get_all(struct sk_buff *reply, struct netlink_callback *callback)
{
	unsigned long index;
	struct apu *apu;

	guard(mutex)(&apu_devices_lock);
	xa_for_each_start(&apu_devices, index, apu, callback->args[0]) {
		if (apu_put_device(reply, apu, NETLINK_CB(callback->skb).portid,
				   callback->nlh->nlmsg_seq, NLM_F_MULTI))
			break;
		callback->args[0] = index + 1;
	}
	return reply->len;
}

void apu_netlink_notify(struct apu *apu, enum retrosoc_apu_health health,
			enum retrosoc_apu_fault fault, const char *reason)
{
	struct sk_buff *message = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	void *header = NULL;

	/* The lock keeps the messages in order. */
	lockdep_assert_held(&apu->lock);
	if (message)
		header = genlmsg_put(message, 0, 0, &apu_family, 0, RETROSOC_APU_CMD_HEALTH);
	if (!header || apu_put_state(message, apu, reason) ||
	    nla_put_u32(message, RETROSOC_APU_ATTR_HEALTH, health) ||
	    (fault && nla_put_u32(message, RETROSOC_APU_ATTR_FAULT, fault))) {
		nlmsg_free(message);
		/* Tells listeners that they missed something, as a full socket does. */
		genl_set_err(&apu_family, &init_net, 0, 0, -ENOBUFS);
		return;
	}
	genlmsg_end(message, header);
	genlmsg_multicast(&apu_family, message, 0, 0, GFP_KERNEL);
}

static void apu_netlink_remove(void *data)
{
	struct apu *apu = data;

	guard(mutex)(&apu_devices_lock);
	xa_erase(&apu_devices, apu->index);
}

int apu_netlink_add(struct apu *apu)
{
	int ret;

	scoped_guard(mutex, &apu_devices_lock)
		ret = xa_alloc(&apu_devices, &apu->index, apu, xa_limit_31b, GFP_KERNEL);
	if (ret)
		return ret;
	snprintf(apu->name, sizeof(apu->name), "apu%u", apu->index);
	return devm_add_action_or_reset(apu->dev, apu_netlink_remove, apu);
}

static const struct nla_policy apu_get_policy[] = {
	[RETROSOC_APU_ATTR_INDEX] = { .type = NLA_U32 },
};

static const struct genl_ops apu_operations[] = {
	{
		.cmd = RETROSOC_APU_CMD_GET,
		.doit = apu_get_one,
		.dumpit = apu_get_all,
		.policy = apu_get_policy,
		.maxattr = ARRAY_SIZE(apu_get_policy) - 1,
	},
};

static const struct genl_multicast_group apu_groups[] = {
	{ .name = RETROSOC_APU_GENL_GROUP_HEALTH },
};

static struct genl_family apu_family __ro_after_init = {
	.name = RETROSOC_APU_GENL_NAME,
	.version = RETROSOC_APU_GENL_VERSION,
	.module = THIS_MODULE,
	.parallel_ops = true,
	.ops = apu_operations,
	.n_ops = ARRAY_SIZE(apu_operations),
	.mcgrps = apu_groups,
	.n_mcgrps = ARRAY_SIZE(apu_groups),
};

int __init apu_netlink_init(void)
{
	return genl_register_family(&apu_family);
}

void apu_netlink_exit(void)
{
	genl_unregister_family(&apu_family);
	xa_destroy(&apu_devices);
}
