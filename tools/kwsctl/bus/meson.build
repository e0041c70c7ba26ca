# SPDX-License-Identifier: GPL-2.0-only OR MIT
kwsctl_dependencies += libsystemd
kwsctl_sources += files(
  'client.c',
  'endpoint.c',
  'intents.c',
  'kept.c',
  'meter-view.c',
  'meter.c',
  'mirror.c',
  'monitor.c',
  'on.c',
  'pause.c',
  'recent.c',
  'record.c',
  'scope.c',
  'settings.c',
  'status.c',
  'voice.c',
  'watch.c',
)
