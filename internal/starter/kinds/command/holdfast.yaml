target:
  command: [sh, app.sh]   # your app, in any language: the input on stdin, the output on stdout
cases: cases/
checks:   # for every case, before its own
  - one_of: [billing, technical, other]

# The sample app calls no model. Remove this line once yours does, so that the gate notices calls it did not record.
deterministic: true
