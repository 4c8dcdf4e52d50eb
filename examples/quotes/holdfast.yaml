target:
  build: [go, build, -o, bin/quote, .]
  command: [bin/quote]
cases: cases/

# The model runs locally and is free. These rates stand in for a hosted model's, so that costs show.
prices:
  smollm2-360m: {input: 3, output: 15}

checks:
  - json: {schema: quote.schema.json}
  - name: total-matches-lines
    expr: output.total == sum(output.lines, .amount)
  - name: greeting-has-no-price
    regex: '[$%0-9]'
    at: $.greeting
    not: true
