target:
  python: agent.py:answer
cases: cases.yaml

tools:
  # Ours, so it runs for real in every pass and a change to its ranking shows.
  help: {role: under_test, mcp: [python3, help_server.py], env: HELP_MCP}
  # Someone else's, so the gate replays it.
  carrier: {role: frozen, url: "http://127.0.0.1:8361", env: CARRIER_URL}

# The agent does not report what it retrieved. The recording does.
fields:
  evidence: {tool: search_help}

# The model runs locally and is free. These rates stand in for a hosted model's, so that costs show.
prices:
  smollm2-360m: {input: 3, output: 15}

checks:
  - max_steps: 3
