# SPDX-License-Identifier: GPL-2.0-only OR MIT

# Outside a kernel tree nothing has read driver/Kconfig.
ifneq ($(KBUILD_EXTMOD),)
CONFIG_RETROSOC_APU := m
endif

obj-$(CONFIG_RETROSOC_APU) += retrosoc_apu.o

retrosoc_apu-y := \
	driver/client.o \
	driver/clock.o \
	driver/device.o \
	driver/file.o \
	driver/firmware.o \
	driver/hardware.o \
	driver/irq.o \
	driver/job.o \
	driver/listen.o \
	driver/memory.o \
	driver/netlink.o \
	driver/platform.o \
	driver/power.o \
	driver/ring.o \
	driver/state.o \
	driver/watchdog.o \
	driver/apu/apuc.o \
	driver/apu/apum.o \
	driver/apu/apumc.o \
	driver/apu/layout.o \
	driver/apu/provision.o
