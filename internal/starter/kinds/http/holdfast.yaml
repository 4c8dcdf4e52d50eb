target:
  start: [python3, app.py]   # holdfast gives it a free PORT and records its model calls; leave out for a service that is already up
  http:
    url: http://127.0.0.1:${PORT}/triage
    body: {message: "{{ input }}"}
fields: {output: $.team}   # where the answer is in the reply
cases: cases/
checks:   # for every case, before its own
  - one_of: [billing, technical, other]

# The sample app calls no model. Remove this line once yours does, so that the gate notices calls it did not record.
deterministic: true
