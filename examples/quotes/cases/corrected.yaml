- id: margin-just-under
  bucket: corrected
  why: A margin of 17.96% was rounded up to 18% and skipped the director
  selected: 2027-01-03
  input: {customer: Alder Labs, plan: standard, seats: 150, discount: 0.289}
  expectation: A margin of 17.96% is under 18%, so a director approves.
  checks:
    - {name: approval, equals: director, at: $.approval}
    - {name: total, near: 25596, at: $.total}

- id: margin-just-over
  bucket: corrected
  why: A director was asked to sign a quote that was within the floor
  selected: 2027-01-03
  input: {customer: Birch Retail, plan: standard, seats: 150, discount: 0.288}
  expectation: A margin of 18.07% stays with a manager.
  checks:
    - {name: approval, equals: manager, at: $.approval}
    - {name: total, near: 25632, at: $.total}

- id: discount-at-limit
  bucket: corrected
  why: Exactly 15% was sent to a manager
  selected: 2027-01-03
  input: {customer: Cobalt Design, plan: standard, seats: 60, discount: 0.15}
  expectation: A discount of exactly 15% is approved automatically.
  checks:
    - {name: approval, equals: auto, at: $.approval}
    - {name: total, near: 12240, at: $.total}

- id: discount-over-limit
  bucket: corrected
  why: 15.5% was read as 15%
  selected: 2027-01-03
  input: {customer: Dunlin Travel, plan: standard, seats: 60, discount: 0.155}
  expectation: A discount of 15.5% needs a manager.
  checks:
    - {name: approval, equals: manager, at: $.approval}
    - {name: total, near: 12168, at: $.total}

- id: total-at-limit
  bucket: corrected
  why: Exactly $100,000 went out unsigned
  selected: 2027-01-03
  input: {customer: Elm Energy, plan: enterprise, seats: 200, discount: 0}
  expectation: A total of exactly $100,000 needs a manager.
  checks:
    - {name: approval, equals: manager, at: $.approval}
    - {name: total, near: 100000, at: $.total}

- id: add-on-not-discounted
  bucket: corrected
  why: The discount was taken off support too
  selected: 2027-01-03
  input:
    customer: Fennel Hotels
    plan: standard
    seats: 100
    discount: 0.1
    note: Please add 24/7 support.
  expectation: The discount applies to seats only, so the total is $27,600.
  checks:
    - {name: approval, equals: auto, at: $.approval}
    - {name: total, near: 27600, at: $.total}

- id: add-on-crosses-limit
  bucket: corrected
  why: Approval was decided before the add-on was priced
  selected: 2027-01-03
  input:
    customer: Garnet Mining
    plan: standard
    seats: 400
    discount: 0
    note: They would like premium support this year.
  expectation: Support lifts the total over $100,000, so a manager approves.
  checks:
    - {name: approval, equals: manager, at: $.approval}
    - {name: total, near: 102000, at: $.total}

- id: training-declined
  bucket: corrected
  why: Training was charged to a customer who had turned it down
  selected: 2027-01-03
  input:
    customer: Heron Legal
    plan: standard
    seats: 45
    discount: 0
    note: We offered training, but they said no.
  expectation: An add-on that the customer turned down is not charged.
  checks:
    - {name: approval, equals: auto, at: $.approval}
    - {name: total, near: 10800, at: $.total}

- id: payment-terms
  bucket: corrected
  why: Ninety-day payment terms went out with no legal review
  selected: 2027-01-03
  input:
    customer: Ibis Textiles
    plan: standard
    seats: 90
    discount: 0.05
    note: They want the payment terms changed to 90 days.
  expectation: New payment terms go to legal review.
  checks:
    - {name: approval, equals: auto, at: $.approval}
    - {name: total, near: 20520, at: $.total}
    - {name: legal-review, equals: true, at: $.legal_review}

- id: odd-cents
  bucket: corrected
  why: The total was a cent away from its lines
  selected: 2027-01-03
  input: {customer: Juniper Clinic, plan: starter, seats: 37, discount: 0.0725}
  expectation: "The total is exact to the cent: $4,118.10."
  checks:
    - {name: approval, equals: auto, at: $.approval}
    - {name: total, near: 4118.10, at: $.total}
