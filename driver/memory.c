// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The APU's DMA memory: one streaming mapping, because the APU has a single
 * read window and a single write window, and its CPU has no uncached RAM.
 */
#include <linux/dma-mapping.h>
#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/of.h>
#include <linux/of_reserved_mem.h>

#include "hardware.h"
#include "memory.h"

#define APU_MEMORY_BYTES (APU_RING_BYTES + APU_AUDIO_BYTES)

static int apu_memory_take_region(struct apu *apu, struct device_node *node)
{
	struct reserved_mem *region = of_reserved_mem_lookup(node);

	if (!region)
		return dev_err_probe(apu->dev, -EINVAL, "%pOF is not reserved memory\n", node);
	/* Syncs need the linear mapping, and nobody else may use the pages. */
	if (of_property_read_bool(node, "no-map") || of_property_read_bool(node, "reusable"))
		return dev_err_probe(apu->dev, -EINVAL, "%pOF must not be no-map or reusable\n",
				     node);
	/* A sync works on whole cache lines, so none may be shared. */
	if (!PAGE_ALIGNED(region->base | region->size))
		return dev_err_probe(apu->dev, -EINVAL, "%pOF is not whole pages\n", node);
	if (region->size < APU_MEMORY_BYTES)
		return dev_err_probe(apu->dev, -EINVAL, "%pOF is smaller than %d bytes\n", node,
				     APU_MEMORY_BYTES);
	if (upper_32_bits(region->base + region->size - 1ULL) ||
	    !virt_addr_valid(phys_to_virt(region->base)) ||
	    !virt_addr_valid(phys_to_virt(region->base + region->size - 1)))
		return dev_err_probe(apu->dev, -EINVAL, "%pOF is not system RAM below 4 GiB\n",
				     node);

	apu->memory.cpu = phys_to_virt(region->base);
	apu->memory.size = region->size;
	apu->memory.reserved = true;
	return 0;
}

static int apu_memory_allocate(struct apu *apu)
{
	struct page *pages =
		alloc_pages(GFP_KERNEL | GFP_DMA32 | __GFP_ZERO, get_order(APU_MEMORY_BYTES));

	if (!pages)
		return -ENOMEM;
	apu->memory.cpu = page_address(pages);
	apu->memory.size = APU_MEMORY_BYTES;
	return 0;
}

static void apu_memory_free(struct apu_memory *memory)
{
	if (!memory->reserved)
		free_pages((unsigned long)memory->cpu, get_order(memory->size));
}

static void apu_memory_release(void *data)
{
	struct apu *apu = data;
	struct apu_memory *memory = &apu->memory;

	/* A job or a load that has not ended may still reach the memory. */
	if (memory->lent && apu->state == RETROSOC_APU_STATE_DEAD && !apu_is_at_rest(apu)) {
		dev_warn(apu->dev, "still busy; leaving it %zu bytes of DMA memory\n",
			 memory->size);
		return;
	}
	dma_unmap_single(apu->dev, memory->dma, memory->size, DMA_BIDIRECTIONAL);
	apu_memory_free(memory);
}

int apu_memory_init(struct apu *apu)
{
	struct apu_memory *memory = &apu->memory;
	struct device_node *node;
	int ret;

	ret = dma_set_mask_and_coherent(apu->dev, DMA_BIT_MASK(32));
	if (ret)
		return dev_err_probe(apu->dev, ret, "no 32-bit DMA\n");

	node = of_parse_phandle(apu->dev->of_node, "memory-region", 0);
	ret = node ? apu_memory_take_region(apu, node) : apu_memory_allocate(apu);
	of_node_put(node);
	if (ret)
		return ret;

	memory->dma = dma_map_single(apu->dev, memory->cpu, memory->size, DMA_BIDIRECTIONAL);
	if (dma_mapping_error(apu->dev, memory->dma)) {
		apu_memory_free(memory);
		return dev_err_probe(apu->dev, -ENOMEM, "cannot map the DMA memory\n");
	}
	return devm_add_action_or_reset(apu->dev, apu_memory_release, apu);
}

struct apu_window apu_memory_window(struct apu *apu)
{
	return (struct apu_window){
		.base = apu->memory.dma,
		.limit = apu->memory.dma + apu->memory.size - 1,
	};
}

void *apu_memory_for_cpu(struct apu *apu, u32 address, size_t size)
{
	unsigned long offset = address - apu->memory.dma;

	dma_sync_single_range_for_cpu(apu->dev, apu->memory.dma, offset, size, DMA_BIDIRECTIONAL);
	return apu->memory.cpu + offset;
}

void apu_memory_for_device(struct apu *apu, u32 address, size_t size)
{
	apu->memory.lent = true;
	dma_sync_single_range_for_device(apu->dev, apu->memory.dma, address - apu->memory.dma, size,
					 DMA_BIDIRECTIONAL);
}
