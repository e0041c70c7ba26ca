// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The lifetime of struct apu, which open files keep past an unbind. */
#include <linux/slab.h>

#include "device.h"

struct apu *apu_new(struct device *dev)
{
	struct apu *apu = kzalloc(sizeof(*apu), GFP_KERNEL);

	if (!apu)
		return NULL;
	kref_init(&apu->ref);
	mutex_init(&apu->control);
	mutex_init(&apu->lock);
	INIT_LIST_HEAD(&apu->clients);
	INIT_LIST_HEAD(&apu->ring.waiting);
	apu->dev = dev;
	return apu;
}

static void apu_free(struct kref *ref)
{
	struct apu *apu = container_of(ref, struct apu, ref);

	mutex_destroy(&apu->lock);
	mutex_destroy(&apu->control);
	kfree(apu);
}

void apu_put(struct apu *apu)
{
	kref_put(&apu->ref, apu_free);
}
