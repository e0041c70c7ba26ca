// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* /dev/apuN, and the words for its numbers. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>

#include "apuctl.h"

const char *state_name(uint32_t state)
{
	static const char *const names[] = {
		[RETROSOC_APU_STATE_UNPROVISIONED] = "unprovisioned",
		[RETROSOC_APU_STATE_READY] = "ready",
		[RETROSOC_APU_STATE_RECOVERING] = "recovering",
		[RETROSOC_APU_STATE_DEAD] = "dead",
	};

	return NAME_OF(names, state);
}

const char *class_name(uint32_t class_id)
{
	static const char *const names[RETROSOC_APU_CLASSES] = {
		"down",	 "go",	 "left", "no",	"off",	   "on",
		"right", "stop", "up",	 "yes", "silence", "unknown",
	};

	return NAME_OF(names, class_id);
}

int device_open(const char *path, struct retrosoc_apu_info *info)
{
	int fd = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY);

	if (fd < 0) {
		report("%s: %m%s", path,
		       errno == ENOENT ?
			       "; is the module retrosoc_apu loaded, and is there an APU?" :
			       "");
		return -1;
	}
	if (ioctl(fd, RETROSOC_APU_IOC_INFO, info) < 0) {
		report("%s: %s", path, errno == ENODEV ? "the APU has gone" : "not an APU");
		close(fd);
		return -1;
	}
	return fd;
}

int device_report(int fd, const char *path, const char *action)
{
	struct retrosoc_apu_info info;
	int error = errno;

	if (error != EPERM && ioctl(fd, RETROSOC_APU_IOC_INFO, &info) == 0) {
		if (info.state != RETROSOC_APU_STATE_READY)
			return report("%s: cannot %s: the APU is %s: %s", path, action,
				      state_name(info.state), info.reason);
		if (error == EBUSY)
			return report("%s: cannot %s: the APU is %s", path, action,
				      info.flags & RETROSOC_APU_INFO_LISTENING ?
					      "listening to I2S" :
					      "in use");
	}
	return report("%s: cannot %s: %s", path, action, strerror(error));
}

int device_submit(int fd, const int16_t *window, uint64_t cookie)
{
	struct retrosoc_apu_submit submit = {
		.pcm = (uintptr_t)window,
		.cookie = cookie,
		.pcm_bytes = RETROSOC_APU_WINDOW_BYTES,
	};

	return ioctl(fd, RETROSOC_APU_IOC_SUBMIT, &submit);
}

int device_read_event(int fd, struct retrosoc_apu_event *event)
{
	return read(fd, event, sizeof(*event)) == sizeof(*event) ? 0 : -1;
}

void print_record(json_t *record, bool json)
{
	const char *key;
	json_t *value;

	if (json) {
		print_json(record);
		return;
	}
	json_object_foreach(record, key, value) {
		printf("%s: ", key);
		if (json_is_string(value))
			fputs(json_string_value(value), stdout);
		else
			json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
		putchar('\n');
	}
	json_decref(record);
}
