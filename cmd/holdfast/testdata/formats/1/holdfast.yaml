name: formats
target:
  prompt: |
    You answer the customers of a small shop. Be brief and polite, name the amount of any refund in dollars,
    and never promise a date. If you cannot help, say who can. The customer's message follows this one.
    {{ input }}
  model: openai:gpt-4o-mini
checks: [contains: refund]
cases:
  - {id: twice, input: I was charged twice., files: [paper.md], checks: [human: We would send this.]}
  - {id: Late/Parcel, input: My parcel is late., checks: [contains: parcel]}
