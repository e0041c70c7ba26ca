# SPDX-License-Identifier: GPL-2.0-only OR MIT
unit_tests += {
  'average': files('test-average.c'),
  'conditioner': files('test-conditioner.c'),
  'confirmation': files('test-confirmation.c'),
  'detector': files('test-detector.c', 'scripted.c'),
  'echo': files('test-echo.c'),
  'frontend': files('test-frontend.c'),
  'quiet': files('test-quiet.c'),
  'resampler': files('test-resampler.c'),
  'recent-events': files('test-recent-events.c'),
  'settings': files('test-settings.c'),
}
if get_option('lexicon')
  unit_tests += {'pronouncing': files('test-pronouncing.c'), 'search': files('test-search.c')}
endif
unit_link_args += {'resampler': '-Wl,--wrap=soxr_create,--wrap=soxr_clear,--wrap=soxr_process'}
