format: 1
name: shorter
plan:
  change: Shorten the prompt
  metric: pass_rate
  better: higher
  min_move: 0.2
  samples: 2
  rubric: da5473550c84
  made: '2027-01-04T14:03:13.822454134Z'
seal: 0deb99dde059c855
