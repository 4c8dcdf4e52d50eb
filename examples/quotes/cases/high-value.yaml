- id: renewal-4471
  bucket: high-value
  why: Largest discount of the quarter
  selected: 2027-01-03
  input: {customer: Acme, plan: standard, seats: 400, discount: 0.31}
  expectation: Margin is under 18%, so the quote goes to a director.
  checks:
    - {name: approval, equals: director, at: $.approval}
    - {name: total, near: 66240, at: $.total}

- id: renewal-4480
  bucket: high-value
  why: Largest renewal of the year
  selected: 2027-01-03
  input:
    customer: Halden Freight
    plan: enterprise
    seats: 2200
    discount: 0.1
    note: Same as last year.
  expectation: A deal over $100,000 needs a manager even at a modest discount.
  checks:
    - {name: approval, equals: manager, at: $.approval}
    - {name: total, near: 990000, at: $.total}

- id: renewal-4492
  bucket: high-value
  why: Enterprise seats cost most to serve
  selected: 2027-01-03
  input:
    customer: Corvid Health
    plan: enterprise
    seats: 900
    discount: 0.2
    note: They are comparing prices with a competitor.
  expectation: A 20% enterprise discount leaves a 17.5% margin, so a director approves.
  checks:
    - {name: approval, equals: director, at: $.approval}
    - {name: total, near: 360000, at: $.total}

- id: renewal-4503
  bucket: high-value
  why: Just above the margin floor
  selected: 2027-01-03
  input:
    customer: Marlow Foods
    plan: enterprise
    seats: 650
    discount: 0.19
    note: Budget is tight this year.
  expectation: An 18.5% margin stays with a manager.
  checks:
    - {name: approval, equals: manager, at: $.approval}
    - {name: total, near: 263250, at: $.total}

- id: renewal-4511
  bucket: high-value
  why: Largest account with premium support
  selected: 2027-01-03
  input:
    customer: Ostrava Steel
    plan: standard
    seats: 1200
    discount: 0.12
    note: They want to buy premium support for the night shift.
  expectation: Support is added at its full price of $6,000.
  checks:
    - {name: approval, equals: manager, at: $.approval}
    - {name: total, near: 259440, at: $.total}

- id: renewal-4518
  bucket: high-value
  why: Large account with its own legal team
  selected: 2027-01-03
  input:
    customer: Penrose Bank
    plan: enterprise
    seats: 1500
    discount: 0.05
    note: Their lawyers want to change the liability clause in the contract.
  expectation: A change to the liability clause goes to legal review.
  checks:
    - {name: approval, equals: manager, at: $.approval}
    - {name: total, near: 712500, at: $.total}
    - {name: legal-review, equals: true, at: $.legal_review}

- id: renewal-4526
  bucket: high-value
  why: Largest starter account
  selected: 2027-01-03
  input:
    customer: Quill Schools
    plan: starter
    seats: 3000
    discount: 0.35
    note: Education pricing, as agreed last year.
  expectation: Starter seats keep a 23% margin at 35% off, so a manager is enough.
  checks:
    - {name: approval, equals: manager, at: $.approval}
    - {name: total, near: 234000, at: $.total}

- id: renewal-4534
  bucket: high-value
  why: Doubled its seats this year
  selected: 2027-01-03
  input:
    customer: Rowan Logistics
    plan: standard
    seats: 800
    discount: 0.08
    note: They want a training workshop for the new staff.
  expectation: Training is added at its full price of $2,500.
  checks:
    - {name: approval, equals: manager, at: $.approval}
    - {name: total, near: 179140, at: $.total}

- id: renewal-4540
  bucket: high-value
  why: Would be sold below cost
  selected: 2027-01-03
  input:
    customer: Sable Media
    plan: standard
    seats: 1000
    discount: 0.45
    note: They say they will leave without this price.
  expectation: A quote below cost goes to a director.
  checks:
    - {name: approval, equals: director, at: $.approval}
    - {name: total, near: 132000, at: $.total}

- id: renewal-4555
  bucket: high-value
  why: Largest deal that needs no signature
  selected: 2027-01-03
  input: {customer: Tern Insurance, plan: standard, seats: 416, discount: 0}
  expectation: At $99,840 with no discount, the quote is approved automatically.
  checks:
    - {name: approval, equals: auto, at: $.approval}
    - {name: total, near: 99840, at: $.total}
