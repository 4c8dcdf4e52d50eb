version: 2
project_name: holdfast

before:
  hooks:
    - sh release/notices.sh NOTICES.txt

builds:
  - main: ./cmd/holdfast
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X holdfast/internal/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

# The pipelines of `init --ci` expect the binary at the top of the archive.
archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, NOTICES.txt, README.md, docs/*]

checksum:
  name_template: checksums.txt

changelog:
  disable: true
