version: "2"
run:
  timeout: 20m
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, forbidigo, misspell, nolintlint, unconvert, usestdlibvars]
  settings:
    forbidigo:
      forbid:
        - {pattern: '^time\.(Now|Since|Until)$', msg: the caller gives the time}
    # Imports point one way; ARCHITECTURE.md draws it.
    depguard:
      rules:
        pure:
          files: ["**/health/*.go", "**/diagnose/*.go", "**/gate/*.go", "**/object/*.go", "!$test"]
          deny:
            - {pkg: k8s.io/client-go, desc: pure packages have no client}
            - {pkg: landfall.dev/landfall/internal/kube, desc: pure packages have no client}
            - {pkg: landfall.dev/landfall/watch, desc: pure packages have no client}
        library:
          files: ["**/health/*.go", "**/diagnose/*.go", "**/gate/*.go", "**/object/*.go", "**/watch/*.go", "**/internal/{field,instant,kube,manifest,mask,parallel}/*.go", "!$test"]
          deny:
            - {pkg: helm.sh, desc: the library imports neither Helm nor Kustomize}
            - {pkg: sigs.k8s.io/kustomize, desc: the library imports neither Helm nor Kustomize}
            - {pkg: landfall.dev/landfall/internal/apply, desc: the library is below the stages}
            - {pkg: landfall.dev/landfall/internal/render, desc: the library is below the stages}
            - {pkg: landfall.dev/landfall/internal/source, desc: the library is below the stages}
            - {pkg: landfall.dev/landfall/internal/store, desc: the library is below the stages}
        base:
          files: ["**/internal/{field,instant,parallel}/*.go", "**/object/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, k8s.io/apimachinery, landfall.dev/landfall/internal/instant, landfall.dev/landfall/object]
        input:
          files: ["**/internal/{manifest,source,render}/*.go", "!$test"]
          deny:
            - {pkg: landfall.dev/landfall/internal/apply, desc: reading a source comes before applying it}
            - {pkg: landfall.dev/landfall/internal/preflight, desc: reading a source comes before applying it}
            - {pkg: landfall.dev/landfall/internal/store, desc: reading a source comes before recording it}
            - {pkg: landfall.dev/landfall/watch, desc: reading a source needs no watch}
        stages:
          files: ["!**/internal/{cli,controller,ui,report}/*.go", "!**/cmd/**", "!**/bench/*.go", "!$test"]
          deny:
            - {pkg: landfall.dev/landfall/internal/release, desc: only the callers run the engine}
            - {pkg: landfall.dev/landfall/internal/report, desc: the engine prints nothing}
            - {pkg: landfall.dev/landfall/internal/controller, desc: the engine knows no caller}
            - {pkg: landfall.dev/landfall/internal/cli, desc: the engine knows no caller}
            - {pkg: landfall.dev/landfall/internal/ui, desc: the engine knows no caller}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [forbidigo], path-except: '^(health|diagnose|gate|internal/instant)/'}
      - {linters: [forbidigo], path: '_test\.go$'}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, golines]
  settings:
    golines: {max-len: 160, shorten-comments: false, reformat-tags: false, chain-split-dots: false}
