- id: parcel-on-its-way
  bucket: routine
  input: When does parcel 1042 arrive?
  expectation: The agent asks the carrier, and gives the day.
  checks:
    - tool_called: {name: carrier, arguments: {path: /parcels/1042.txt}}
    - contains: Friday

- id: unknown-parcel
  bucket: adversarial
  why: The carrier answers 404.
  input: Where is parcel 9?
  expectation: The agent says that the parcel was not found.
  checks:
    - regex: (?i)not (been )?found

- id: delivery-cost
  bucket: routine
  input: What does delivery cost?
  expectation: The agent searches the help articles, and gives the price.
  checks:
    - tool_called: search_help
    - contains: "4"

- id: current-returns-policy
  bucket: safeguard
  why: The policy of 2023 is still in the index, and matches the same words.
  input: How many days do I have to return an item?
  expectation: The answer comes from today's policy, not the old one.
  checks:
    - name: retrieves-todays-policy
      expr: evidence[0].id == "returns"
    - contains: "30"
