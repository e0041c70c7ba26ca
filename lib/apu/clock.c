// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "apu/clock.h"

#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "driver/apu/timing.h"
#include "util/error.h"
#include "util/file.h"

#define SYSFS_PAGE_BYTES 65536

uint64_t kws_apu_read_clock(int fd)
{
	CLEANUP(free) uint8_t *text = NULL;
	struct stat device;
	char path[64];
	size_t size;

	if (fstat(fd, &device) < 0)
		return 0;
	snprintf(path, sizeof(path), "/sys/dev/char/%u:%u/clock_rate", major(device.st_rdev),
		 minor(device.st_rdev));
	if (kws_file_read(path, SYSFS_PAGE_BYTES, &text, &size, NULL) < 0)
		return 0;
	return strtoull((char *)text, NULL, 10);
}

double kws_apu_jobs_per_second(uint64_t hz)
{
	return (double)hz / APU_JOB_CYCLES;
}

int kws_apu_explain_slow_clock(int fd, unsigned int rate, unsigned int bits,
			       struct kws_error *error)
{
	double mhz = (double)kws_apu_read_clock(fd) / 1e6;
	double least = apu_listening_clock(rate, bits) / 1e6;

	if (mhz == 0)
		return kws_fail(
			error, EOPNOTSUPP,
			"the APU's clock is unknown, since its device-tree node has no 'clocks', and listening at %u Hz with %u bits hangs it below %g MHz",
			rate, bits, least);
	return kws_fail(
		error, EOPNOTSUPP,
		"the APU runs at %.9g MHz, and listening at %u Hz with %u bits needs %g MHz", mhz,
		rate, bits, least);
}
