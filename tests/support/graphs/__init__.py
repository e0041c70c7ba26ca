# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Writers of TFLite and TOSA files, for the loaders' tests and the fuzzers' seeds."""
