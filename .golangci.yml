version: "2"

linters:
  default: standard
  enable: [depguard, bodyclose, errorlint, gocritic, misspell, nilnesserr, unconvert, usestdlibvars]
  settings:
    # The layers of ARCHITECTURE.md.
    depguard:
      rules:
        nouns:
          files: ["**/internal/record/*.go", "!$test"]
          deny:
            - {pkg: holdfast/, desc: record imports nothing of ours}
        stages:
          files: ["**/internal/**", "!**/internal/{cli,web,server,report,engine}/**", "!$test"]
          deny:
            - {pkg: holdfast/internal/engine, desc: the engine calls the stages and not the reverse}
            - {pkg: holdfast/internal/report, desc: stages return results and render nothing}
            - {pkg: holdfast/internal/web, desc: stages return results and render nothing}
            - {pkg: holdfast/internal/cli, desc: stages return results and render nothing}
        engine:
          files: ["**/internal/engine/*.go", "!$test"]
          deny:
            - {pkg: holdfast/internal/report, desc: the engine returns results and renders nothing}
            - {pkg: holdfast/internal/web, desc: the engine returns results and renders nothing}
        fronts:
          files: ["**/internal/{cli,web,server}/*.go", "!$test"]
          deny:
            - {pkg: holdfast/internal/target, desc: go through the engine}
            - {pkg: holdfast/internal/grade, desc: go through the engine}
            - {pkg: holdfast/internal/run$, desc: go through the engine}
        decisions:
          files: ["**/internal/{stats,metric,compare,gate}/*.go", "!$test"]
          deny:
            - {pkg: os, desc: decisions do no I/O}
            - {pkg: net, desc: decisions do no I/O}
            - {pkg: holdfast/internal/store, desc: decisions do no I/O}
        readers:
          files: ["**/internal/{suite,table,judge}/*.go", "!$test"]
          deny:
            - {pkg: holdfast/internal/check, desc: it knows no kind of check}
            - {pkg: holdfast/internal/target, desc: it knows no kind of target}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
