# SPDX-License-Identifier: GPL-2.0-only OR MIT
# bash-completion loads the file that has the program's name.
completions = get_option('datadir') / 'bash-completion/completions'
install_data('kwsctl.bash', install_dir: completions, rename: 'kwsctl')
foreach program, option : {'kwsd': 'daemon', 'apuctl': 'apuctl'}
  if get_option(option)
    install_symlink(program, pointing_to: 'kwsctl', install_dir: completions)
  endif
endforeach
# These have packages of their own, so they get copies and not links.
if get_option('daemon')
  install_data('kwsctl.bash', install_dir: completions, rename: 'kwsd-wyoming')
endif
if libseccomp.found()
  install_data('kwsctl.bash', install_dir: completions, rename: 'kwsd-confirmer')
endif
