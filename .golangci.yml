version: "2"
run:
  build-tags: [urfave_cli_no_docs]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, copyloopvar]
  settings:
    misspell:
      ignore-rules: [rela]
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
