# Each row is a question, the items that answer it, the items that were retrieved, and the answer.
# To run your own system, use `target: {python: app.py:answer}` and `fields: {output: $.answer, evidence: $.sources}`.
target:
  outputs: answers.jsonl
corpus: corpus.yaml
checks:
  - retrieval: {k: [1, 3], top: 2}   # a relevant item is among the first two
  - uses                             # the answer draws on what was retrieved
  - figures                          # every number in the answer is in the evidence
