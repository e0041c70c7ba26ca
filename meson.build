# SPDX-License-Identifier: GPL-2.0-only OR MIT
project('kwsd', 'c',
  version: '1.2.0',
  license: 'GPL-2.0-only OR MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DKWSD_VERSION="@0@"'.format(meson.project_version()),
  '-DKWSD_SYSCONFDIR="@0@"'.format(get_option('prefix') / get_option('sysconfdir')),
  '-Wformat=2', '-Wmissing-prototypes', '-Wshadow', '-Wstrict-prototypes', '-Wvla',
  '-Wno-unused-parameter',
  language: 'c',
)
# For the targets that loop over samples; neither changes a result. Not for all, since GCC 12 for
# AArch64 crashes with them on tools/kwsctl/explain/study.c.
vector_args = ['-ftree-vectorize', '-fno-trapping-math']

jansson = dependency('jansson')
if get_option('daemon')
  alsa = dependency('alsa')
  libsystemd = dependency('libsystemd', version: '>= 250')
endif
if get_option('daemon') or get_option('apuctl')
  libnl = dependency('libnl-genl-3.0')
endif

subdir('lib')
subdir('tools/common')
subdir('daemon/confirmer')
subdir('tools/kwsctl')

# The programs are declared here so that they land in the top of the build folder.
kwsctl = executable('kwsctl', kwsctl_sources,
  c_args: '-DHAVE_DAEMON=@0@'.format(get_option('daemon').to_int()),
  dependencies: kwsctl_dependencies, install: true)

if get_option('daemon')
  subdir('daemon/kwsd')
  kwsd = executable('kwsd', kwsd_sources, include_directories: kwsd_includes,
    dependencies: [libkws, alsa, libnl, libsystemd, dependency('dl'), dependency('threads')],
    link_args: '-Wl,--export-dynamic-symbol=pa_stream_connect_record',
    install: true)
  subdir('daemon/wyoming')
  executable('kwsd-wyoming', wyoming_sources, dependencies: wyoming_dependencies, install: true)
endif

if libseccomp.found()
  executable('kwsd-confirmer', confirmer_sources, dependencies: confirmer_dependencies,
    install: true)
endif

if get_option('apuctl')
  subdir('tools/apuctl')
  apuctl = executable('apuctl', apuctl_sources, dependencies: [tool_common, libnl], install: true)
endif

foreach folder : ['lib/python', 'docs/man', 'daemon/dbus', 'systemd', 'udev', 'tools/completion']
  subdir(folder)
endforeach

if get_option('tests')
  cmocka = dependency('cmocka')
  foreach folder : ['unit', 'programs', 'support/emulator', 'interop', 'fuzz', 'measure']
    subdir('tests' / folder)
  endforeach
endif
