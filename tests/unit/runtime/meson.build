# SPDX-License-Identifier: GPL-2.0-only OR MIT
unit_tests += {'config': files('test-config.c')}
