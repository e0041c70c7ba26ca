language: en
skip_words: [please]
intents:
  SetTimer:
    data:
      - sentences: ["<set> a timer for {span:minutes} minute[s]"]
        slots: {loud: true}
  Light:
    data:
      - sentences: ["turn (the light;{state})"]
expansion_rules:
  set: "(set|start)"
lists:
  span:
    range: {from: 5, to: 60, step: 5}
  state:
    values: ["off", {in: "on", out: 1}]
