# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What the board is told, and the settings with which it listens."""

import numpy as np
from daemon.clips import sentence
from support import espeak, speech, to_s16

GERMAN = "Licht einschalten"
SETTINGS = f"""
model = commands
keywords = hey oven, [de] {GERMAN}
after = hey oven
"""
ORDER = "set a timer for ten minutes"
MEANT = ["left", GERMAN, "hey oven", "SetTimer"]
SPEECH = to_s16(
    np.concatenate([speech("left"), espeak(GERMAN, "-v", "de") / 2, sentence(f"hey oven, {ORDER}")])
)
