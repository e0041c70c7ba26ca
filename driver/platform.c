// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Driver for the keyword engine of the retroSoC APU: binding and unbinding.
 * device.h has the rules that the whole driver follows.
 */
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/pm.h>

#include "clock.h"
#include "file.h"
#include "firmware.h"
#include "irq.h"
#include "memory.h"
#include "netlink.h"
#include "power.h"
#include "watchdog.h"

static void apu_put_action(void *apu)
{
	apu_put(apu);
}

static void __iomem *apu_map(struct platform_device *pdev, unsigned int index, size_t size)
{
	struct resource *resource;
	void __iomem *base = devm_platform_get_and_ioremap_resource(pdev, index, &resource);

	if (!IS_ERR(base) && resource_size(resource) < size) {
		dev_err(&pdev->dev, "%pR is smaller than %#zx bytes\n", resource, size);
		return IOMEM_ERR_PTR(-EINVAL);
	}
	return base;
}

static const char *apu_build_name(struct apu *apu)
{
	switch (apu_read(apu, APU_ABI_DIGEST)) {
	case APU_ABI_DIGEST_P8:
		return "P8";
	case APU_ABI_DIGEST_P9:
		return "P9";
	default:
		return "unknown";
	}
}

static int apu_identify(struct apu *apu)
{
	const u32 needed = APU_CAP_DMA | APU_CAP_RING | APU_CAP_STREAMS | APU_CAP_KEYWORDS;
	u32 id = apu_read(apu, APU_IP_ID);

	if (id != APU_IP_ID_VALUE) {
		dev_err(apu->dev, "not an APU: its ID is %#010x\n", id);
		return -ENODEV;
	}
	apu->version = apu_read(apu, APU_IP_VERSION);
	if (APU_IP_VERSION_MAJOR(apu->version) != 1) {
		dev_err(apu->dev, "version %#010x is not supported\n", apu->version);
		return -ENODEV;
	}
	apu->capabilities = apu_read(apu, APU_CAPABILITY0);
	if ((apu->capabilities & needed) != needed) {
		dev_notice(apu->dev,
			   "this APU was built without the keyword engine; not using it\n");
		return -ENODEV;
	}
	return 0;
}

static void apu_shut_down_action(void *apu)
{
	apu_shut_down(apu);
}

static void apu_deregister(void *misc)
{
	misc_deregister(misc);
}

static int apu_register(struct apu *apu)
{
	int ret;

	apu->misc.minor = MISC_DYNAMIC_MINOR;
	apu->misc.name = apu->name;
	apu->misc.fops = &apu_file_operations;
	apu->misc.parent = apu->dev;
	apu->misc.groups = apu_clock_groups;
	ret = misc_register(&apu->misc);
	if (ret)
		return dev_err_probe(apu->dev, ret, "cannot register %s\n", apu->name);

	dev_info(apu->dev, "%s: build %s, provisioner: %s\n", apu->name, apu_build_name(apu),
		 apu->adopts ? "boot firmware" : "Linux");
	return devm_add_action_or_reset(apu->dev, apu_deregister, &apu->misc);
}

/* Every step is managed, so unbinding undoes them in reverse. */
static int apu_probe(struct platform_device *pdev)
{
	struct apu *apu = apu_new(&pdev->dev);
	int ret;

	if (!apu)
		return -ENOMEM;
	platform_set_drvdata(pdev, apu);
	ret = devm_add_action_or_reset(apu->dev, apu_put_action, apu);
	if (ret)
		return ret;

	apu->regs = apu_map(pdev, 0, APU_REGS_SIZE);
	if (IS_ERR(apu->regs))
		return PTR_ERR(apu->regs);
	if (platform_get_resource(pdev, IORESOURCE_MEM, 1)) {
		apu->slot = apu_map(pdev, 1, APU_SLOT_SIZE);
		if (IS_ERR(apu->slot))
			return PTR_ERR(apu->slot);
	}

	ret = apu_clock_init(apu);
	if (ret)
		return ret;
	ret = apu_identify(apu);
	if (ret)
		return ret;
	ret = apu_netlink_add(apu);
	if (ret)
		return ret;
	ret = apu_memory_init(apu);
	if (ret)
		return ret;
	apu_watchdog_init(apu);
	ret = apu_irq_init(apu);
	if (ret)
		return ret;
	ret = devm_add_action_or_reset(apu->dev, apu_shut_down_action, apu);
	if (ret)
		return ret;

	/* A device that fails here is still registered, to say why and to try again. */
	scoped_guard(mutex, &apu->control)
		apu_bring_up(apu);

	return apu_register(apu);
}

/* The next kernel must not find the APU writing to memory. */
static void apu_shutdown(struct platform_device *pdev)
{
	apu_shut_down(platform_get_drvdata(pdev));
}

static const struct of_device_id apu_of_match[] = { { .compatible = "retrosoc,apu" }, {} };
MODULE_DEVICE_TABLE(of, apu_of_match);

static struct platform_driver apu_driver = {
	.probe = apu_probe,
	.shutdown = apu_shutdown,
	.driver = {
		.name = KBUILD_MODNAME,
		.of_match_table = apu_of_match,
		.pm = pm_sleep_ptr(&apu_pm_operations),
	},
};

static int __init apu_init(void)
{
	int ret = apu_netlink_init();

	if (ret)
		return ret;
	ret = platform_driver_register(&apu_driver);
	if (ret)
		apu_netlink_exit();
	return ret;
}
module_init(apu_init);

static void __exit apu_exit(void)
{
	platform_driver_unregister(&apu_driver);
	apu_netlink_exit();
}
module_exit(apu_exit);

MODULE_DESCRIPTION("retroSoC APU keyword engine");
MODULE_LICENSE("Dual MIT/GPL");
