# Five drafts of one made-up investment paper, on levels 1 to 4 of the quality ladder. Three of them are meant to fail.
# `holdfast gate` needs no model: the judge's verdicts are in the baseline, which record.sh takes from a local one.
target:
  outputs: drafts.csv
cases: cases.yaml

template: template.docx
judge: {model: "openai:smollm2-360m", temperature: 0, max_tokens: 120, constrained: true}

checks:
  # The ladder runs figures, consistent, current and specific itself. Those below need rules.
  - ladder: {min: 3}
  - claims: {passages: 2}
  - coverage: {by: words, max_unanswered: 20%}
  - unchanged: The directors confirm that this paper is accurate to the best of their knowledge.
  - leftovers
  # These two decide between levels 3 and 4, and fail no draft.
  - authoritative: {money: workbook, peak demand: forecast}
    advisory: true
  - terms:
      use: {customers: [consumers, end users]}
      banned: [world-class]
      organisation: [Harwick Networks, Harwick Power]
    advisory: true
