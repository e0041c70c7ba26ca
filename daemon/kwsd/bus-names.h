/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Where kwsd is on the bus. kwsctl shares these. */
#ifndef KWSD_BUS_NAMES_H
#define KWSD_BUS_NAMES_H

#define KWSD_BUS_NAME "org.kwsd.Spotter1"
#define KWSD_BUS_PATH "/org/kwsd/Spotter1"
#define KWSD_BUS_INTERFACE "org.kwsd.Spotter1"

#define KWSD_ERROR_BAD_SETTINGS KWSD_BUS_INTERFACE ".Error.BadSettings"
#define KWSD_ERROR_EXPIRED KWSD_BUS_INTERFACE ".Error.Expired"
#define KWSD_ERROR_PAUSED KWSD_BUS_INTERFACE ".Error.Paused"

#endif
