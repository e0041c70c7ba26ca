# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The package loads its own copy of libkws with ctypes, so no C here knows of Python.
package_folder = ''
if get_option('python')
  python = import('python').find_installation(pure: false)
  package_folder = python.get_install_dir() / 'kwsd'
  python.install_sources(
    'kwsd/__init__.py', 'kwsd/client.py', 'kwsd/detector.py', 'kwsd/event.py', 'kwsd/native.py',
    'kwsd/py.typed', 'kwsd/scores.py',
    subdir: 'kwsd')
endif

shared_module('kws-python', 'files.c', 'inbox.c',
  link_whole: kws_libraries.get_static_lib(),
  dependencies: tool_common,
  install: get_option('python'), install_dir: package_folder, install_tag: 'python-runtime')

if get_option('python') and libseccomp.found()
  executable('kwsd-confirmer', confirmer_sources, dependencies: confirmer_dependencies,
    install: true, install_dir: package_folder, install_tag: 'python-runtime')
endif
