#!/bin/sh
# Records the baseline and the runs under runs/ again from a real model. Start the model first: ../local-model/serve.sh
# Arguments go to `holdfast accept`, such as --why "New passages".
set -eu
cd "$(dirname "$0")"
export OPENAI_BASE_URL="${OPENAI_BASE_URL:-http://127.0.0.1:8360/v1}" OPENAI_API_KEY="${OPENAI_API_KEY:-local}"
go build -o bin/holdfast ../../cmd/holdfast

record() {
	label=$1
	shift
	# Exit 1 means that some cases failed, which a recording may hold.
	bin/holdfast run --label "$label" --set concurrency=4 --set timeout=10m "$@" || [ $? -eq 1 ]
	bin/holdfast export last -o "runs/$label.json"
}
record before --variant before
record synonyms
record terse --variant terse
bin/holdfast accept synonyms "$@"
