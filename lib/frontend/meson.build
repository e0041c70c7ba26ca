# SPDX-License-Identifier: GPL-2.0-only OR MIT
kws_sources += files(
  'embedding/embedder.c', 'embedding/embedding.c', 'embedding/mel.c',
  'features.c', 'frontend.c', 'history.c', 'micro.c', 'rows.c', 'window.c',
)
