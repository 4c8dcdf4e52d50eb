target:
  python: app.py:answer   # a function, sync or async, that takes the input and returns the output
cases: cases/
checks:   # for every case, before its own
  - one_of: [billing, technical, other]

# The sample app calls no model. Remove this line once yours does, so that the gate notices calls it did not record.
deterministic: true
