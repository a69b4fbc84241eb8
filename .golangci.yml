version: "2"

run:
  relative-path-mode: cfg

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usetesting

  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]

    gocritic:
      disabled-checks: [ifElseChain, singleCaseSwitch]

    revive:
      rules:
        - name: atomic
        - name: constant-logical-expr
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: context-keys-type
        - name: dot-imports
        - name: duplicated-imports
        - name: error-naming
        - name: error-return
        - name: identical-branches
        - name: package-comments
        - name: receiver-naming
        - name: time-equal
        - name: unconditional-recursion
        - name: unreachable-code
        - name: waitgroup-by-value

    # The exclusions at the end say where each of these is allowed.
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(exec\.(Command|CommandContext|Cmd)|os\.StartProcess|syscall\.(Exec|ForkExec))$
          msg: only internal/git, workspaces and scripts start programs
        - pattern: ^(os\.Exit|log\.Fatal(f|ln)?)$
          msg: only a main package exits
        - pattern: ^time\.(Now|Since|Until)$
          msg: model reads no clock

    # Imports go one way, and may skip layers:
    #   fronts -> flow -> topics -> judge -> env -> gitstore, workspaces, constitution -> model
    # A package matches by prefix unless it ends in $, and the longer match wins.
    # Files are anchored at this directory, as a checkout may itself lie under a workspaces/.
    depguard:
      rules:
        fronts-other-than-cmd:
          list-mode: lax
          files:
            - "${config-path}/hooks/**"
            - "!${config-path}/hooks/install/**"
            - "${config-path}/internal/rpc/**"
            - "${config-path}/internal/mcp/**"
            - "${config-path}/internal/board/**"
            - "!$test"
          deny:
            - { pkg: git-decapod/cmd, desc: "only cmd imports a front" }
            - { pkg: git-decapod/hooks$, desc: "only cmd imports a front" }
            - { pkg: git-decapod/internal/rpc$, desc: "only cmd imports a front" }
            - { pkg: git-decapod/internal/mcp$, desc: "only cmd imports a front" }
            - { pkg: git-decapod/internal/board$, desc: "only cmd imports a front" }
        flow:
          list-mode: lax
          files:
            - "${config-path}/internal/flow/**"
            - "!$test"
          allow:
            - git-decapod/hooks/install
          deny:
            - { pkg: git-decapod/cmd, desc: "flow is below the fronts" }
            - { pkg: git-decapod/hooks, desc: "flow is below the fronts" }
            - { pkg: git-decapod/internal/rpc$, desc: "flow is below the fronts" }
            - { pkg: git-decapod/internal/rpc/, desc: "flow is below the fronts" }
            - { pkg: git-decapod/internal/mcp$, desc: "flow is below the fronts" }
            - { pkg: git-decapod/internal/mcp/, desc: "flow is below the fronts" }
            - { pkg: git-decapod/internal/board$, desc: "flow is below the fronts" }
            - { pkg: git-decapod/internal/board/, desc: "flow is below the fronts" }
        # Every directory of internal/ that has no rule of its own is a topic.
        topics:
          list-mode: lax
          files:
            - "${config-path}/internal/**"
            - "!${config-path}/internal/{atomicfile,board,env,flow,git,judge,mcp,parallel,rpc,text}/**"
            - "!$test"
          allow:
            - git-decapod/constitution
            - git-decapod/gitstore
            - git-decapod/internal/atomicfile$
            - git-decapod/internal/env$
            - git-decapod/internal/git$
            - git-decapod/internal/judge$
            - git-decapod/internal/text$
            - git-decapod/model$
            - git-decapod/workspaces
          deny:
            - { pkg: git-decapod/, desc: "a topic imports no other topic; what spans topics belongs in internal/flow" }
        judge:
          list-mode: lax
          files:
            - "${config-path}/internal/judge/**"
            - "!$test"
          allow:
            - git-decapod/constitution
            - git-decapod/gitstore
            - git-decapod/internal/atomicfile$
            - git-decapod/internal/env$
            - git-decapod/internal/git$
            - git-decapod/internal/text$
            - git-decapod/model$
            - git-decapod/workspaces
          deny:
            - { pkg: git-decapod/, desc: "judge is below the topics" }
        env:
          list-mode: lax
          files:
            - "${config-path}/internal/env/**"
            - "!$test"
          allow:
            - git-decapod/constitution
            - git-decapod/gitstore
            - git-decapod/internal/atomicfile$
            - git-decapod/internal/git$
            - git-decapod/internal/text$
            - git-decapod/model$
            - git-decapod/workspaces
          deny:
            - { pkg: git-decapod/, desc: "env is below judge" }
        constitution:
          list-mode: lax
          files:
            - "${config-path}/constitution/**"
            - "!$test"
          allow:
            - git-decapod/constitution
            - git-decapod/internal/atomicfile$
            - git-decapod/internal/git$
            - git-decapod/internal/text$
            - git-decapod/model$
          deny:
            - { pkg: git-decapod/, desc: "constitution stands on model and the leaves alone" }
        gitstore:
          list-mode: lax
          files:
            - "${config-path}/gitstore/**"
            - "!$test"
          allow:
            - git-decapod/gitstore
            - git-decapod/internal/atomicfile$
            - git-decapod/internal/git$
            - git-decapod/internal/parallel$
            - git-decapod/internal/text$
            - git-decapod/model$
          deny:
            - { pkg: git-decapod/, desc: "gitstore stands on model and the leaves alone" }
        workspaces:
          list-mode: lax
          files:
            - "${config-path}/workspaces/**"
            - "!$test"
          allow:
            - git-decapod/internal/atomicfile$
            - git-decapod/internal/git$
            - git-decapod/internal/text$
            - git-decapod/model$
            - git-decapod/workspaces
          deny:
            - { pkg: git-decapod/, desc: "workspaces stands on model and the leaves alone" }
        install:
          list-mode: lax
          files:
            - "${config-path}/hooks/install/**"
            - "!$test"
          allow:
            - git-decapod/internal/atomicfile$
          deny:
            - { pkg: git-decapod/, desc: "install stands on atomicfile alone" }
        leaves:
          list-mode: lax
          files:
            - "${config-path}/internal/{atomicfile,git,parallel,text}/**"
            - "!$test"
          deny:
            - { pkg: git-decapod/, desc: "a leaf imports nothing of ours" }
        model:
          list-mode: lax
          files:
            - "${config-path}/model/**"
            - "!$test"
          deny:
            - { pkg: database/sql, desc: "model does no I/O" }
            - { pkg: io/fs, desc: "model does no I/O" }
            - { pkg: io/ioutil, desc: "model does no I/O" }
            - { pkg: net, desc: "model does no I/O" }
            - { pkg: os, desc: "model does no I/O" }
            - { pkg: syscall, desc: "model does no I/O" }
            - { pkg: git-decapod/, desc: "model imports nothing of ours" }
        storage-libraries:
          list-mode: lax
          files:
            - "${config-path}/**"
            - "!${config-path}/gitstore/**"
            - "!$test"
          deny:
            - { pkg: github.com/go-git/, desc: "go-git stays inside gitstore" }
            - { pkg: modernc.org/sqlite, desc: "SQLite stays inside gitstore" }
        not-in-the-product:
          list-mode: lax
          files:
            - "${config-path}/**"
            - "!${config-path}/scripts/**"
            - "!$test"
          deny:
            - { pkg: git-decapod/internal/gittest, desc: "gittest is for tests" }
            - { pkg: git-decapod/scripts, desc: "scripts are not part of the product" }

  exclusions:
    rules:
      - linters: [errcheck]
        source: ^\s*defer .*\.Close\(\)$
      - linters: [forbidigo]
        path: _test\.go$
      - linters: [forbidigo]
        path: ^(internal/git|workspaces|scripts)/
        text: start programs
      - linters: [forbidigo]
        path: ^(cmd/git-decapod|scripts)/
        text: main package exits
      - linters: [forbidigo]
        path-except: ^model/
        text: reads no clock

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
