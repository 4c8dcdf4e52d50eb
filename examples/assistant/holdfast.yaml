target:
  build: [go, build, -o, bin/assistant, .]
  command: [bin/assistant]
fields: {output: $.answer, evidence: $.sources}
cases: cases.yaml
corpus: corpus.json
samples: 3
# When the search finds nothing, the assistant declines without calling the model.
deterministic: true

# The model runs locally and is free. These rates stand in for a hosted model's, so that costs show.
prices:
  smollm2-360m: {input: 3, output: 15}

# So small a model is a poor judge: docs/judges.md says how poor. It is here so that anyone can record this suite again.
judge: {model: "openai:smollm2-360m", temperature: 0, max_tokens: 120, constrained: true, timeout: 20m}

checks:
  - retrieval: {k: [1, 2], top: 2}
    when: len(relevant) > 0
  - diagnose: {fallback: I cannot help with that}

variants:
  before: {env: {SYNONYMS: "off"}}
  terse: {env: {INSTRUCTIONS: "Answer in three words or fewer, using only the notes."}}
