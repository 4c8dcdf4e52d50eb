# Each row of drafts.csv names the file that was delivered for a case: Markdown, Word, PDF or a workbook.
target:
  outputs: drafts.csv
cases:
  - id: roof
    expectation: Every figure in the note comes from the survey or the quote.
    evidence:
      - {id: survey, text: The warehouse roof leaks in 14 places.}
      - {id: quote, file: quote.csv}
checks:
  - figures      # each figure traces to the evidence; change one in draft.md and run again
  - consistent   # the draft agrees with itself
  - leftovers    # no placeholder is left in
