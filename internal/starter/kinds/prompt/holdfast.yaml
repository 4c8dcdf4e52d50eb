target:
  prompt: |
    Which team should answer this message? Reply with one word in lower case: billing, technical or other.

    {{ input }}
  model: openai:gpt-5-mini   # needs OPENAI_API_KEY; set OPENAI_BASE_URL for any compatible server
cases: cases/
checks:   # for every case, before its own
  - one_of: [billing, technical, other]
