# SPDX-License-Identifier: GPL-2.0-only OR MIT
if get_option('daemon')
  dbus_folder = get_option('datadir') / 'dbus-1'
  install_data('org.kwsd.Spotter1.conf', install_dir: dbus_folder / 'system.d')
  install_data('org.kwsd.Spotter1.xml', install_dir: dbus_folder / 'interfaces')

  if scdoc.found()
    page = custom_target(input: 'org.kwsd.Spotter1.xml', output: 'org.kwsd.Spotter1.5.scd',
                         command: [find_program('xml-to-man'), '@INPUT@'], capture: true)
    custom_target(input: page, output: '@BASENAME@', command: scdoc, feed: true, capture: true,
                  install: true, install_dir: get_option('mandir') / 'man5')
  endif
endif
