# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tests of the real kwsd, on a private bus, through real alsa-lib."""
