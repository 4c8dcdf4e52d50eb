# What `holdfast grade --evidence evidence` cannot tell from the files' names.
- {file: costs.xlsx, kind: workbook}
- {file: engineering-report.docx, kind: report}
- {file: forecast-2023.docx, kind: forecast, superseded_by: forecast-2026.docx}
- {file: forecast-2026.docx, kind: forecast}
