# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_sources += files('alike.c', 'capitals.c', 'commas.c', 'names.c', 'notation.c', 'words.c')
kws_sources += files('opposites.c', 'phonemes.c', 'phrase.c', 'pronounce.c', 'rarity.c',
                     'word-graph.c')
kws_sources += files('espeak.c', 'ipa.c', 'language.c')
kws_sources += custom_target(output: 'ipa-table.h', capture: true,
  command: ['awk', '-f', files('ipa-table.awk', 'ipa.tsv')])

if get_option('lexicon')
  kws_sources += files('flite-lexicon.c')
  # Flite has no pkg-config file.
  kws_dependencies += [
    cc.find_library('flite_cmulex'),
    cc.find_library('flite_usenglish'),
    cc.find_library('flite', has_headers: 'flite/flite.h'),
    dependency('threads'),
  ]
else
  kws_sources += files('no-lexicon.c')
endif
