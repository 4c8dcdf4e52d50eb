- id: small-starter
  bucket: routine
  why: The most common renewal
  selected: 2027-01-03
  input: {customer: Kestrel Bakery, plan: starter, seats: 5, discount: 0}
  expectation: Five starter seats cost $600 and need no signature.
  checks:
    - {name: approval, equals: auto, at: $.approval}
    - {name: total, near: 600, at: $.total}
    - {name: legal-review, equals: false, at: $.legal_review}

- id: single-seat
  bucket: routine
  why: The smallest possible renewal
  selected: 2027-01-03
  input: {customer: Larch Studio, plan: standard, seats: 1, discount: 0}
  expectation: One standard seat costs $240.
  checks:
    - {name: approval, equals: auto, at: $.approval}
    - {name: total, near: 240, at: $.total}
    - {name: legal-review, equals: false, at: $.legal_review}

- id: standard-list-price
  bucket: routine
  why: A typical account at list price
  selected: 2027-01-03
  input:
    customer: Maple Dental
    plan: standard
    seats: 25
    discount: 0
    note: Happy customer, renewing as is.
  expectation: The quote is at list price, with no add-on and no review.
  checks:
    - {name: approval, equals: auto, at: $.approval}
    - {name: total, near: 6000, at: $.total}
    - {name: legal-review, equals: false, at: $.legal_review}

- id: loyalty-discount
  bucket: routine
  why: The usual loyalty discount
  selected: 2027-01-03
  input:
    customer: Nettle Books
    plan: standard
    seats: 40
    discount: 0.05
    note: Third year with us, so the usual loyalty discount.
  expectation: A 5% discount is approved automatically.
  checks:
    - {name: approval, equals: auto, at: $.approval}
    - {name: total, near: 9120, at: $.total}
    - {name: legal-review, equals: false, at: $.legal_review}

- id: more-seats
  bucket: routine
  why: Most accounts grow a little
  selected: 2027-01-03
  input:
    customer: Orchid Events
    plan: standard
    seats: 75
    discount: 0.1
    note: They are adding ten seats.
  expectation: More seats are not a contract change.
  checks:
    - {name: approval, equals: auto, at: $.approval}
    - {name: total, near: 16200, at: $.total}
    - {name: legal-review, equals: false, at: $.legal_review}

- id: fewer-seats
  bucket: routine
  why: Some accounts shrink
  selected: 2027-01-03
  input:
    customer: Pike Marine
    plan: starter
    seats: 18
    discount: 0
    note: Down from 24 seats after closing an office.
  expectation: The quote covers the 18 seats that were asked for.
  checks:
    - {name: approval, equals: auto, at: $.approval}
    - {name: total, near: 2160, at: $.total}
    - {name: legal-review, equals: false, at: $.legal_review}

- id: small-enterprise
  bucket: routine
  why: A typical enterprise account
  selected: 2027-01-03
  input: {customer: Reed Capital, plan: enterprise, seats: 50, discount: 0.1}
  expectation: A small enterprise renewal needs no signature.
  checks:
    - {name: approval, equals: auto, at: $.approval}
    - {name: total, near: 22500, at: $.total}
    - {name: legal-review, equals: false, at: $.legal_review}

- id: wants-support
  bucket: routine
  why: The most common add-on
  selected: 2027-01-03
  input:
    customer: Sorrel Pharmacy
    plan: standard
    seats: 30
    discount: 0
    note: They want premium support.
  expectation: Support appears as a line of its own.
  checks:
    - {name: approval, equals: auto, at: $.approval}
    - {name: total, near: 13200, at: $.total}
    - {name: legal-review, equals: false, at: $.legal_review}

- id: wants-training
  bucket: routine
  why: The other add-on
  selected: 2027-01-03
  input:
    customer: Teal Architects
    plan: starter
    seats: 60
    discount: 0.05
    note: Please include a training day.
  expectation: Training appears as a line of its own.
  checks:
    - {name: approval, equals: auto, at: $.approval}
    - {name: total, near: 9340, at: $.total}
    - {name: legal-review, equals: false, at: $.legal_review}

- id: manager-discount
  bucket: routine
  why: The most common reason for a signature
  selected: 2027-01-03
  input:
    customer: Umber Paints
    plan: standard
    seats: 120
    discount: 0.2
    note: Matching a price from a competitor.
  expectation: A 20% discount needs a manager.
  checks:
    - {name: approval, equals: manager, at: $.approval}
    - {name: total, near: 23040, at: $.total}
    - {name: legal-review, equals: false, at: $.legal_review}
