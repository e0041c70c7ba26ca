// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The APU's clock. Other devices share it, so the driver never sets its rate.
 * Jobs run at any rate, and so a node may leave the clock out; its rate is then 0.
 */
#include <linux/clk.h>
#include <linux/sysfs.h>

#include "clock.h"

static ssize_t clock_rate_show(struct device *dev, struct device_attribute *attribute, char *text)
{
	struct miscdevice *misc = dev_get_drvdata(dev);

	return sysfs_emit(text, "%lu\n", clk_get_rate(container_of(misc, struct apu, misc)->clock));
}
static DEVICE_ATTR_RO(clock_rate);

static struct attribute *apu_clock_attributes[] = { &dev_attr_clock_rate.attr, NULL };
static const struct attribute_group apu_clock_group = { .attrs = apu_clock_attributes };
const struct attribute_group *apu_clock_groups[] = { &apu_clock_group, NULL };

int apu_clock_init(struct apu *apu)
{
	apu->clock = devm_clk_get_optional_enabled(apu->dev, NULL);
	if (IS_ERR(apu->clock))
		return dev_err_probe(apu->dev, PTR_ERR(apu->clock), "cannot get its clock\n");
	return 0;
}

int apu_clock_hold(struct apu *apu, unsigned long least_hz)
{
	int ret;

	lockdep_assert_held(&apu->lock);
	if (!apu->clock_held) {
		ret = clk_rate_exclusive_get(apu->clock);
		if (ret)
			return ret;
		apu->clock_held = true;
	}
	if (clk_get_rate(apu->clock) >= least_hz)
		return 0;
	apu_clock_release(apu);
	return -EOPNOTSUPP;
}

void apu_clock_release(struct apu *apu)
{
	lockdep_assert_held(&apu->lock);
	if (apu->clock_held)
		clk_rate_exclusive_put(apu->clock);
	apu->clock_held = false;
}
