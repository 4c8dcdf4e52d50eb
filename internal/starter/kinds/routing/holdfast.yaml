# Each row is a message, the right class, the router's choice and the shortlist that it chose from.
# To run your own router, use `target: {python: router.py:route}` and `cases: routes.csv`, without the last two columns.
target:
  outputs: routes.csv
labels:
  billing: {description: "Charges, invoices and refunds"}
  technical: {description: Something in the product does not work}
checks:
  - routing   # after a run, `holdfast confusion` shows which classes are mixed up
