target:
  python: router.py:route
fields: {candidates: $.shortlist}
cases: cases.csv
labels: labels.json

# The model runs locally and is free. These rates stand in for a hosted model's, so that costs show.
prices:
  smollm2-360m: {input: 3, output: 15}

checks:
  - routing:
    at: $.route
  - next_step:
    at: $.reply
