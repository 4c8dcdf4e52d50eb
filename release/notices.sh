#!/bin/sh
# Writes the licence notices of everything in a release binary to the file $1. It fails on a module that has none.
set -eu
exec >"$1"
cd "$(dirname "$0")/.."

heading() { printf '\n======== %s\n\n' "$1"; }

echo "holdfast contains the software below. A Go module's source, which the Mozilla Public License entitles you to"
echo "where it applies, is unmodified: get it with \`go mod download MODULE@VERSION\`."

heading "The Go standard library"
cat "$(go env GOROOT)/LICENSE"

modules=$(for system in linux darwin windows; do
  GOOS=$system go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/holdfast || exit
done)
echo "$modules" | sort -u | while read -r module folder; do
  notices=$(find "$folder" -type f ! -name '*.go' ! -path '*/testdata/*' \
    \( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -name PATENTS \) | sort)
  if [ -z "$notices" ]; then
    echo "$module has no licence file" >&2
    exit 1
  fi
  echo "$notices" | while read -r notice; do
    heading "$module: ${notice#"$folder"/}"
    cat "$notice"
  done
done

heading "PDFium"
cat release/NOTICES-pdfium.txt

heading "The price table, from genai-prices"
cat internal/price/LICENSE-genai-prices.txt
