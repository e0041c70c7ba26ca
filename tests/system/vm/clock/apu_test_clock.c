// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A clock for the x86 guest's APU, since ACPI cannot describe one. Writing the parameter `hz` asks
 * for another rate, as another of the clock's consumers would.
 */
#include <linux/clk-provider.h>
#include <linux/clk.h>
#include <linux/clkdev.h>
#include <linux/module.h>

static unsigned long rate = 24000000;

static unsigned long recalc_rate(struct clk_hw *hw, unsigned long parent_rate)
{
	return rate;
}

static int determine_rate(struct clk_hw *hw, struct clk_rate_request *request)
{
	return 0;
}

static int set_rate(struct clk_hw *hw, unsigned long new_rate, unsigned long parent_rate)
{
	rate = new_rate;
	return 0;
}

static const struct clk_ops operations = {
	.recalc_rate = recalc_rate,
	.determine_rate = determine_rate,
	.set_rate = set_rate,
};

static struct clk_hw pclk = { .init = CLK_HW_INIT_NO_PARENT("pclk", &operations, 0) };
static struct clk_lookup *lookup;

static int ask_for_rate(const char *text, const struct kernel_param *parameter)
{
	unsigned long hz;

	return kstrtoul(text, 10, &hz) ?: clk_set_rate(pclk.clk, hz);
}
module_param_call(hz, ask_for_rate, NULL, NULL, 0200);

static int __init test_clock_init(void)
{
	int ret = clk_hw_register(NULL, &pclk);

	if (ret)
		return ret;
	lookup = clkdev_hw_create(&pclk, NULL, "PRP0001:00");
	if (!lookup)
		clk_hw_unregister(&pclk);
	return lookup ? 0 : -ENOMEM;
}
module_init(test_clock_init);

static void __exit test_clock_exit(void)
{
	clkdev_drop(lookup);
	clk_hw_unregister(&pclk);
}
module_exit(test_clock_exit);

MODULE_DESCRIPTION("A clock for an emulated retroSoC APU");
MODULE_LICENSE("Dual MIT/GPL");
