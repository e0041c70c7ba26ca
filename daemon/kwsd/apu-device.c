// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "apu-device.h"

#include <fnmatch.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <systemd/sd-device.h>

#include "log.h"
#include "uapi/retrosoc_apu.h"
#include "util/error.h"

#define SUBSYSTEM "misc"
#define NAME_PATTERN "apu[0-9]*"

DEFINE_CLEANUP(sd_device_enumerator *, sd_device_enumerator_unref)

struct apu_watch {
	sd_event *loop;
	apu_news_fn on_news;
	void *userdata;
	sd_device_monitor *monitor;
	struct nl_sock *health;
	sd_event_source *health_watch;
};

static sd_device *first_device(sd_device_enumerator **devices)
{
	if (sd_device_enumerator_new(devices) < 0 ||
	    sd_device_enumerator_add_match_subsystem(*devices, SUBSYSTEM, true) < 0 ||
	    sd_device_enumerator_add_match_sysname(*devices, NAME_PATTERN) < 0 ||
	    sd_device_enumerator_allow_uninitialized(*devices) < 0)
		return NULL;
	return sd_device_enumerator_get_device_first(*devices);
}

int apu_try_each(apu_open_fn try_open, void *userdata, char path[APU_PATH_SIZE],
		 struct kws_error *error)
{
	CLEANUP(sd_device_enumerator_unref) sd_device_enumerator *devices = NULL;
	int r = kws_fail(error, ENODEV, "there is no APU (no /dev/apuN)");

	for (sd_device *device = first_device(&devices); device && r < 0;
	     device = sd_device_enumerator_get_device_next(devices)) {
		const char *name;

		if (sd_device_get_devname(device, &name) < 0)
			continue;
		snprintf(path, APU_PATH_SIZE, "%s", name);
		r = try_open(path, userdata, error);
	}
	return r;
}

static int on_health_message(struct nl_msg *message, void *userdata)
{
	static const struct nla_policy policy[RETROSOC_APU_ATTR_MAX + 1] = {
		[RETROSOC_APU_ATTR_INDEX] = { .type = NLA_U32 },
		[RETROSOC_APU_ATTR_HEALTH] = { .type = NLA_U32 },
		[RETROSOC_APU_ATTR_REASON] = { .type = NLA_STRING },
	};
	struct nlattr *found[RETROSOC_APU_ATTR_MAX + 1];
	struct apu_watch *watch = userdata;
	const char *reason = "it is dead";
	char path[APU_PATH_SIZE];

	if (nlmsg_get_src(message)->nl_pid != 0 ||
	    genlmsg_parse(nlmsg_hdr(message), 0, found, RETROSOC_APU_ATTR_MAX, policy) < 0 ||
	    !found[RETROSOC_APU_ATTR_INDEX] || !found[RETROSOC_APU_ATTR_HEALTH])
		return NL_SKIP;

	snprintf(path, sizeof(path), "/dev/apu%u", nla_get_u32(found[RETROSOC_APU_ATTR_INDEX]));
	if (found[RETROSOC_APU_ATTR_REASON])
		reason = nla_get_string(found[RETROSOC_APU_ATTR_REASON]);

	/* Faults are ignored here, since one that fails a job shows in that job's result. */
	switch (nla_get_u32(found[RETROSOC_APU_ATTR_HEALTH])) {
	case RETROSOC_APU_HEALTH_PROVISIONED:
		watch->on_news(APU_ARRIVED, path, NULL, watch->userdata);
		break;
	case RETROSOC_APU_HEALTH_RECOVERED:
		watch->on_news(APU_RECOVERED, path, NULL, watch->userdata);
		break;
	case RETROSOC_APU_HEALTH_DEAD:
		watch->on_news(APU_FAILED, path, reason, watch->userdata);
		break;
	}
	return NL_OK;
}

/* A message lost to a full socket only delays the news until the owner's next attempt. */
static int on_health_ready(sd_event_source *source, int fd, uint32_t ready, void *userdata)
{
	struct apu_watch *watch = userdata;

	nl_recvmsgs_default(watch->health);
	return 0;
}

static void leave_health_group(struct apu_watch *watch)
{
	watch->health_watch = sd_event_source_disable_unref(watch->health_watch);
	nl_socket_free(TAKE(watch->health));
}

static int join_health_group(struct apu_watch *watch)
{
	struct nl_sock *health = nl_socket_alloc();
	int r;

	leave_health_group(watch);
	watch->health = health;
	r = health ? genl_connect(health) : -NLE_NOMEM;
	if (r >= 0)
		r = genl_ctrl_resolve_grp(health, RETROSOC_APU_GENL_NAME,
					  RETROSOC_APU_GENL_GROUP_HEALTH);
	if (r >= 0)
		r = nl_socket_add_membership(health, r);
	if (r >= 0)
		r = nl_socket_set_nonblocking(health);
	if (r < 0)
		return r;

	nl_socket_disable_seq_check(health);
	nl_socket_modify_cb(health, NL_CB_VALID, NL_CB_CUSTOM, on_health_message, watch);
	r = sd_event_add_io(watch->loop, &watch->health_watch, nl_socket_get_fd(health), EPOLLIN,
			    on_health_ready, watch);
	return r < 0 ? -NLE_NOMEM : 0;
}

/* The family exists only while the module is loaded, with a new number each time. */
static void follow_health(struct apu_watch *watch)
{
	int r = join_health_group(watch);

	if (r < 0)
		log_limited(LOG_WARNING, "cannot follow the APU's health over netlink: %s",
			    nl_geterror(r));
}

static int on_device(sd_device_monitor *monitor, sd_device *device, void *userdata)
{
	struct apu_watch *watch = userdata;
	sd_device_action_t action;
	const char *path;

	if (sd_device_get_action(device, &action) < 0 || sd_device_get_devname(device, &path) < 0 ||
	    fnmatch("/dev/" NAME_PATTERN, path, 0) != 0)
		return 0;

	if (action == SD_DEVICE_REMOVE) {
		watch->on_news(APU_FAILED, path, "it was removed", watch->userdata);
	} else {
		follow_health(watch);
		watch->on_news(APU_ARRIVED, path, NULL, watch->userdata);
	}
	return 0;
}

struct apu_watch *apu_watch_new(sd_event *loop, apu_news_fn on_news, void *userdata,
				struct kws_error *error)
{
	CLEANUP(sd_device_enumerator_unref) sd_device_enumerator *devices = NULL;
	struct apu_watch *watch = kws_alloc(1, sizeof(*watch), error);
	int r;

	if (!watch)
		return NULL;
	*watch = (struct apu_watch){ .loop = loop, .on_news = on_news, .userdata = userdata };

	r = sd_device_monitor_new(&watch->monitor);
	if (r >= 0)
		r = sd_device_monitor_filter_add_match_subsystem_devtype(watch->monitor, SUBSYSTEM,
									 NULL);
	if (r >= 0)
		r = sd_device_monitor_attach_event(watch->monitor, loop);
	if (r >= 0)
		r = sd_device_monitor_start(watch->monitor, on_device, watch);
	/* A container may have no udev events, so this failure is not fatal. */
	if (r < 0)
		log_limited(LOG_WARNING, "cannot watch for APUs that arrive: %s", strerror(-r));

	if (first_device(&devices))
		follow_health(watch);
	return watch;
}

void apu_watch_free(struct apu_watch *watch)
{
	if (!watch)
		return;
	leave_health_group(watch);
	sd_device_monitor_unref(watch->monitor);
	free(watch);
}
