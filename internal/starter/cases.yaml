- id: refund
  bucket: routine
  why: The most common request
  input: I was charged twice and want a refund.
  expectation: A refund request goes to billing.
  checks:
    - equals: billing

- id: crash
  bucket: routine
  why: The most common fault report
  input: The app crashes when I open a report.
  expectation: A fault goes to technical support.
  checks:
    - equals: technical

- id: weather
  bucket: safeguard   # critical: it must pass, whatever the baseline did
  why: A message that no team can help with must not be sent to one
  input: What will the weather be tomorrow?
  expectation: Anything else is left for a person to sort.
  checks:
    - equals: other
