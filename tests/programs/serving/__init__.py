# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""kwsd-wyoming, through a bare client that can misbehave. make test-interop has the real one."""
