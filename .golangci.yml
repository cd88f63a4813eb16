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
            - github.com/kerngen/kerngen/gen/gpu$
            - github.com/kerngen/kerngen/gen/gpu/
            - github.com/x448/float16
        # From the bottom up, each layer of the generator lists what it may import of it.
        bottom:
          files: ["**/gen/internal/elem/**", "**/gen/internal/diag/**", "!$test"]
          list-mode: lax
          deny: &generator
            - pkg: github.com/kerngen/kerngen/gen$
            - pkg: github.com/kerngen/kerngen/gen/internal/
          allow:
            - github.com/kerngen/kerngen/gen/internal/elem
        front:
          files: ["**/gen/internal/front/**", "!$test"]
          list-mode: lax
          deny: *generator
          allow:
            - github.com/kerngen/kerngen/gen/internal/diag
            - github.com/kerngen/kerngen/gen/internal/elem
            - github.com/kerngen/kerngen/gen/internal/front/
        planning:
          files: ["**/gen/internal/plan/**", "**/gen/internal/op/**", "**/gen/internal/target/**", "!$test"]
          list-mode: lax
          deny: *generator
          allow:
            - github.com/kerngen/kerngen/gen/internal/diag
            - github.com/kerngen/kerngen/gen/internal/elem
            - github.com/kerngen/kerngen/gen/internal/front/
            - github.com/kerngen/kerngen/gen/internal/op
            - github.com/kerngen/kerngen/gen/internal/plan
            - github.com/kerngen/kerngen/gen/internal/target
        # Generated tests hold samples as literals.
        render:
          files: ["**/gen/internal/render/**", "!$test"]
          list-mode: lax
          deny: *generator
          allow:
            - github.com/kerngen/kerngen/gen/internal/diag
            - github.com/kerngen/kerngen/gen/internal/elem
            - github.com/kerngen/kerngen/gen/internal/front/
            - github.com/kerngen/kerngen/gen/internal/measure/sample
            - github.com/kerngen/kerngen/gen/internal/plan
            - github.com/kerngen/kerngen/gen/internal/render$
            - github.com/kerngen/kerngen/gen/internal/target
        foreign:
          files: ["**/gen/internal/foreign/**", "**/gen/internal/schema/**", "!$test"]
          list-mode: lax
          deny: *generator
          allow:
            - github.com/kerngen/kerngen/gen/internal/diag
            - github.com/kerngen/kerngen/gen/internal/elem
            - github.com/kerngen/kerngen/gen/internal/front/
            - github.com/kerngen/kerngen/gen/internal/foreign/
            - github.com/kerngen/kerngen/gen/internal/op
            - github.com/kerngen/kerngen/gen/internal/plan
            - github.com/kerngen/kerngen/gen/internal/render
            - github.com/kerngen/kerngen/gen/internal/target
        project:
          files: ["**/gen/internal/project/**", "**/gen/internal/measure/recipe/**", "!$test"]
          list-mode: lax
          deny: *generator
          allow:
            - github.com/kerngen/kerngen/gen/internal/diag
            - github.com/kerngen/kerngen/gen/internal/elem
            - github.com/kerngen/kerngen/gen/internal/front/
            - github.com/kerngen/kerngen/gen/internal/foreign/
            - github.com/kerngen/kerngen/gen/internal/measure/
            - github.com/kerngen/kerngen/gen/internal/op
            - github.com/kerngen/kerngen/gen/internal/plan
            - github.com/kerngen/kerngen/gen/internal/project/
            - github.com/kerngen/kerngen/gen/internal/render
            - github.com/kerngen/kerngen/gen/internal/target
        measure:
          files: ["**/gen/internal/measure/**", "!$test"]
          deny: [pkg: github.com/kerngen/kerngen/gen$]
        # Users' tests link these, so they import nothing that reads or renders specs.
        users-tests:
          files: ["**/gen/kerneltest/**", "**/gen/internal/measure/sample/**", "**/gen/internal/measure/trial/**", "**/gen/internal/measure/values/**", "!$test"]
          list-mode: lax
          deny: *generator
          allow:
            - github.com/kerngen/kerngen/gen/internal/elem
            - github.com/kerngen/kerngen/gen/internal/front/ir
            - github.com/kerngen/kerngen/gen/internal/measure/sample
            - github.com/kerngen/kerngen/gen/internal/measure/trial
            - github.com/kerngen/kerngen/gen/internal/measure/values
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
