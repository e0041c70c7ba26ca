# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_sources += files('builder.c', 'casual.c', 'document.c', 'grammar.c', 'hassil.c', 'meaning.c',
                     'numbers.c', 'pattern.c', 'sounds.c')
kws_dependencies += dependency('yaml-0.1')
