# SPDX-License-Identifier: GPL-2.0-only OR MIT
kwsctl_sources += files(
  'clips.c', 'hit.c', 'inputs.c', 'listing.c', 'page.c', 'search.c', 'searcher.c',
)
