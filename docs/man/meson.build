# SPDX-License-Identifier: GPL-2.0-only OR MIT
scdoc = find_program('scdoc', required: get_option('man'), native: true)
if not scdoc.found()
  subdir_done()
endif

pages = ['kwsctl.1']
if get_option('apuctl')
  pages += 'apuctl.1'
endif
if get_option('daemon')
  pages += ['kwsd.8', 'kwsd.conf.5', 'kwsd-wyoming.8']
endif
if libseccomp.found()
  pages += 'kwsd-confirmer.8'
  install_man('kwsd-confirmer-download.8')
endif

foreach page : pages
  custom_target(input: page + '.scd', output: page, command: scdoc, feed: true, capture: true,
                install: true, install_dir: get_option('mandir') / 'man' + page.split('.')[-1])
endforeach
