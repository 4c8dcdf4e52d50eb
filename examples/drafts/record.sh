#!/bin/sh
# Records the baseline again from a real model. Start the model first: ../local-model/serve.sh
# Arguments go to `holdfast accept`, such as --why "New template".
set -eu
cd "$(dirname "$0")/../.."
export OPENAI_BASE_URL="${OPENAI_BASE_URL:-http://127.0.0.1:8360/v1}" OPENAI_API_KEY="${OPENAI_API_KEY:-local}"

go build -o bin/holdfast ./cmd/holdfast
# Exit 1 means that some cases failed, which a baseline may record.
bin/holdfast run -C examples/drafts --set concurrency=1 || [ $? -eq 1 ]
bin/holdfast accept -C examples/drafts "$@"
