target:
  node: triage.ts:triage

# The model runs locally and is free. These rates stand in for a hosted model's, so that costs show.
prices:
  smollm2-360m: {input: 3, output: 15}

checks: [equals]
cases:
  - id: double-charge
    input: I was billed twice for order 5512.
    expectation: A double charge is urgent.
    expected: {order: 5512, urgent: true}
  - id: late-parcel
    input: Order 871 is 3 days late.
    expectation: The number of days is not taken for the order.
    expected: {order: 871, urgent: false}
  - id: wrong-size
    input: The size 42 shoes in order 9930 are too small.
    expectation: The shoe size is not taken for the order.
    expected: {order: 9930, urgent: false}
