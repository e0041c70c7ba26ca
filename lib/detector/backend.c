// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "kws.h"

const char *kws_backend_get_name(enum kws_backend backend)
{
	switch (backend) {
	case KWS_BACKEND_CPU:
		return "cpu";
	case KWS_BACKEND_APU:
		return "apu";
	case KWS_BACKEND_APU_LISTEN:
		return "apu-listen";
	}
	return NULL;
}
