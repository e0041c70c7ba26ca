# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""kwsd-confirmer, on a small Whisper with random weights."""
