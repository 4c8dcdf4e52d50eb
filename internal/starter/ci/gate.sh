set -eu
mkdir -p "$RESULTS"
if [ -z "${BASE:-}" ]; then
  set -- --live
elif [ -n "${OPENAI_API_KEY:-}${ANTHROPIC_API_KEY:-}${GEMINI_API_KEY:-}" ]; then
  set -- --base "$BASE" --live=changed
else
  set -- --base "$BASE"
fi
if [ -n "${HOLDFAST_MAX_COST:-}" ]; then
  set -- "$@" --max-cost "$HOLDFAST_MAX_COST"
fi
status=0
"$HOLDFAST_BIN/holdfast" gate -C "$SUITE" "$@" \
  --out "$RESULTS/gate.json" --out "$RESULTS/gate.md" --out "$RESULTS/gate.xml" || status=$?
if [ "$status" -ne 2 ]; then
  run=$(sed -n 's/^  "run": "\(.*\)",$/\1/p' "$RESULTS/gate.json")
  if [ -n "$run" ]; then
    "$HOLDFAST_BIN/holdfast" export -C "$SUITE" "$run" --out "$RESULTS/run.json"
    echo "To keep these recordings, download this job's artifact and pass its run.json to holdfast accept."
  fi
fi
exit "$status"
