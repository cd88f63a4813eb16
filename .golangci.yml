version: "2"

linters:
  default: standard
  enable:
    - asciicheck
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - mirror
    - misspell
    - nilerr
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        run-time:
          files: ["**/gen/gpu/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/ebitengine/purego
            - github.com/kerngen/kerngen/gen/gpu
            - github.com/x448/float16
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        - name: file-length-limit
          arguments: [{max: 450}]
  exclusions:
    rules:
      # A function in a table has the table's signature.
      - linters: [unparam]
        text: '^init\$'
      # The interface documents these.
      - linters: [revive]
        path: gen/internal/front/ir/
        text: exported method \w+\.Type should

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/kerngen/kerngen]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
