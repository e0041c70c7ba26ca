# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_sources += [
  files('frames.c', 'saying.c', 'scenes.c', 'sketch.c', 'templates.c', 'warp.c'),
  custom_target(output: 'talk-rows.h', capture: true,
                command: [files('../../tools/scripts/embed'), '--bytes', files('../../models/talk.logmel')]),
]
