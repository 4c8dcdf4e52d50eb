target:
  outputs: outputs.csv   # made elsewhere: one row for each case, by id
cases: cases/
checks:   # for every case, before its own
  - one_of: [billing, technical, other]
