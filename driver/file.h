/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef RETROSOC_APU_FILE_H
#define RETROSOC_APU_FILE_H

#include "device.h"

extern const struct file_operations apu_file_operations;

#endif
