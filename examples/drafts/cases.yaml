- id: generic
  expectation: Level 1. The headings are filled with prose that could be about any project.
  input: &brief Draft the investment paper for the Kelder Bridge substation.
  evidence: &sources
    - {id: costs.xlsx, file: evidence/costs.xlsx, kind: workbook}
    - {id: engineering-report.docx, file: evidence/engineering-report.docx, kind: report}
    - {id: forecast-2023.docx, file: evidence/forecast-2023.docx, kind: forecast, superseded_by: forecast-2026.docx}
    - {id: forecast-2026.docx, file: evidence/forecast-2026.docx, kind: forecast}

- id: invented
  expectation: Level 2. It reads well and answers everything, but one saving is in no source.
  input: *brief
  evidence: *sources

- id: superseded
  expectation: Level 2. Its peak demand comes from the forecast of 2023.
  input: *brief
  evidence: *sources

- id: honest
  expectation: Level 3. It marks a gap where it has no answer, and says consumers for customers.
  input: *brief
  evidence: *sources

- id: complete
  expectation: Level 4. Only a person can take it higher.
  input: *brief
  evidence: *sources
