# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The protocol without its sockets, which is what the fuzzer takes.
wyoming_session_sources = files(
  'audio-input.c',
  'catalog.c',
  'framing.c',
  'names.c',
  'outbox.c',
  'selection.c',
  'session.c',
  'timeline.c',
  '../kwsd/log.c',
  '../kwsd/loop.c',
)
wyoming_sources = wyoming_session_sources + files(
  'connection.c',
  'main.c',
  'model-folder.c',
  'options.c',
  'server.c',
  'sockets.c',
  'zeroconf.c',
)
wyoming_dependencies = [libkws, jansson, libsystemd]

install_data(
  configure_file(input: 'kwsd-wyoming.service.in', output: '@BASENAME@',
                 configuration: {'bindir': get_option('prefix') / get_option('bindir')}),
  'kwsd-wyoming.socket',
  install_dir: 'lib/systemd/system')
install_data('avahi.service', install_dir: get_option('datadir') / 'kwsd/avahi',
             rename: 'kwsd-wyoming.service')
