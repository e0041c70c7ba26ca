# SPDX-License-Identifier: GPL-2.0-only OR MIT
language: en
skip_words: [please]
intents:
  SetTimer:
    data:
      - sentences:
          - "(set|start) (a|the) timer for {minutes} minute[s]"
          - "(set|start) (a|an) {minutes} minute timer"
  Heat:
    data:
      - sentences:
          - "(heat|preheat|set) [the oven] to {degrees} [degrees]"
  Light:
    data:
      - sentences:
          - "(turn|switch) (the light;{state})"
  Stop:
    data:
      - sentences:
          - "(stop|cancel) [the timer]"
lists:
  minutes:
    range: {from: 1, to: 60}
  degrees:
    range: {from: 50, to: 250, step: 10}
  state:
    values:
      - {in: "on", out: true}
      - {in: "off", out: false}
