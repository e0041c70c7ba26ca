# SPDX-License-Identifier: GPL-2.0-only OR MIT
if not get_option('daemon')
  subdir_done()
endif

# alsa-lib's headers define a plugin's version symbol only with PIC set.
shared_module('microphone', 'daemon/microphone.c',
  c_args: '-DPIC', include_directories: kws_includes, dependencies: alsa)
shared_module('count-allocations', 'daemon/count-allocations.c',
  override_options: 'b_sanitize=none')
executable('subscribe', '../../docs/examples/subscribe.c', dependencies: libsystemd)
