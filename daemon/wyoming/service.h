/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What all connections share. */
#ifndef WYOMING_SERVICE_H
#define WYOMING_SERVICE_H

#include "daemon/wyoming/catalog.h"

struct service_settings {
	unsigned int max_connections;
	double idle_seconds, refractory_seconds;
	bool debug;
};

struct service {
	struct service_settings settings;
	struct catalog *catalog; /* a reload puts another here */
};

#endif
