version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - usetesting
  settings:
    # The layers of docs/architecture.md. They do not bind tests.
    depguard:
      rules:
        base:
          list-mode: lax
          files: ["**/internal/work/**", "**/internal/report/**", "!$test"]
          deny:
            - {pkg: adit/, desc: work and report import nothing of ours}
        compiler:
          list-mode: lax
          files: ["**/internal/compiler/**", "!$test"]
          allow: [adit/internal/compiler/]
          deny:
            - {pkg: adit/, desc: the compiler imports only itself}
        algo:
          list-mode: lax
          files: ["**/internal/algo/**", "!$test"]
          allow: [adit/internal/algo, adit/internal/compiler/hugepage$, adit/internal/compiler/interp$, adit/internal/compiler/ir$, adit/internal/work$]
          deny:
            - {pkg: adit/, desc: algo imports only work and the compiler's ir and interp and hugepage}
        device:
          list-mode: lax
          files: ["**/internal/device/**", "!$test"]
          deny:
            - {pkg: adit/internal/pool, desc: only rig and cli join devices and pools}
        pool:
          list-mode: lax
          files: ["**/internal/pool/**", "!$test"]
          allow: [adit/internal/rig/status$]
          deny:
            - {pkg: adit/internal/rig, desc: pool imports only the status of the rig}
            - {pkg: adit/internal/device, desc: only rig and cli join devices and pools}
        profit:
          list-mode: lax
          files: ["**/internal/profit/**", "!$test"]
          allow: [adit/internal/algo$]
          deny:
            - {pkg: adit/, desc: profit imports only algo}
        ui:
          list-mode: lax
          files: ["**/internal/ui/**", "!$test"]
          allow: [adit/internal/report$, adit/internal/rig/status$, adit/internal/ui/]
          deny:
            - {pkg: adit/, desc: ui imports only rig/status and report}
        concrete-devices:
          list-mode: lax
          files: [$all, "!$test", "!**/internal/cli/*.go", "!**/pow/*.go", "!**/internal/device/{cpu,gpu,nvidia}/**"]
          deny:
            - {pkg: adit/internal/device/cpu, desc: only cli and pow name a concrete device}
            - {pkg: adit/internal/device/gpu, desc: only cli and pow name a concrete device}
            - {pkg: adit/internal/device/nvidia/cuda, desc: only cli and pow name a concrete device}
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - comments
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
