#!/bin/sh
# Records both baselines again from a real model. Start the model first (../local-model/serve.sh), and install
# requirements.txt and typescript/package.json. Arguments go to `holdfast accept`, such as --why "New prompt".
set -eu
cd "$(dirname "$0")/../.."
export OPENAI_BASE_URL="${OPENAI_BASE_URL:-http://127.0.0.1:8360/v1}" OPENAI_API_KEY="${OPENAI_API_KEY:-local}"

# A folder of files stands in for the carrier's service.
python3 -m http.server --bind 127.0.0.1 --directory examples/agent/carrier 8361 >/dev/null 2>&1 &
trap 'kill $!' EXIT

go build -o bin/holdfast ./cmd/holdfast
for suite in examples/agent examples/agent/typescript; do
	# Exit 1 means that some cases failed, which a baseline may record.
	bin/holdfast run -C $suite --set concurrency=1 --set timeout=10m || [ $? -eq 1 ]
	bin/holdfast accept -C $suite "$@"
done
