GO ?= go
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
# Not every shell expands the tilde in PREFIX=~/opt.
prefix = $(if $(filter ~ ~/%,$(firstword $(PREFIX))),$(HOME)$(patsubst ~%,%,$(PREFIX)),$(PREFIX))
BINDIR ?= $(prefix)/bin
MANDIR ?= $(prefix)/share/man
BASHCOMPDIR ?= $(prefix)/share/bash-completion/completions
ZSHCOMPDIR ?= $(prefix)/share/zsh/site-functions
FISHCOMPDIR ?= $(prefix)/share/fish/vendor_completions.d
FISHCONFDIR ?= $(prefix)/share/fish/vendor_conf.d
VERSION := $(shell sh scripts/version.sh)
SOURCE_DATE_EPOCH ?= $(shell git log -1 --no-show-signature --format=%ct 2>/dev/null || date +%s)
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DISTDIR := dist
LINTER_VERSION := 2.16.0
LINTER := bin/golangci-lint-$(LINTER_VERSION)/golangci-lint
FUZZTIME ?= 6s
FUZZ_TARGETS := model:FuzzDecode model:FuzzMergeRecord model:FuzzLargeRecord \
	constitution:FuzzParseProofs constitution:FuzzParsePolicy scripts/stress:FuzzLargePolicy

export CGO_ENABLED := 0

.PHONY: build share docs dist test lint vet-platforms install uninstall demo bench stress fuzz clean

build:
	$(GO) build -trimpath $(if $(VERSION),-ldflags '-X git-decapod/cmd.linkedVersion=$(VERSION)') -o bin/ ./cmd/git-decapod

# What is installed beside the program. With -trimpath, the scripts reuse what the build has compiled.
share:
	@rm -rf bin/share
	@mkdir -p bin/share/bash-completion/completions bin/share/zsh/site-functions bin/share/fish/vendor_completions.d bin/share/fish/vendor_conf.d
	@cp cmd/completion/git-decapod.bash bin/share/bash-completion/completions/git-decapod
	@cp cmd/completion/_git-decapod cmd/completion/_git_decapod bin/share/zsh/site-functions/
	@cp cmd/completion/git-decapod.fish bin/share/fish/vendor_completions.d/
	@cp cmd/completion/conf.fish bin/share/fish/vendor_conf.d/git-decapod.fish
	$(GO) run -trimpath ./scripts/manual -man bin/share/man/man1 -epoch $(SOURCE_DATE_EPOCH)

docs:
	$(GO) run -trimpath ./scripts/manual -markdown docs/commands.md

dist: share
	$(GO) run -trimpath ./scripts/dist -go '$(GO)' -version '$(VERSION)' -epoch $(SOURCE_DATE_EPOCH) -out '$(DISTDIR)' \
		$(if $(MAINTAINER),-maintainer "$(MAINTAINER)") $(PLATFORMS)

test:
	$(GO) test $(TESTFLAGS) ./...

lint: $(LINTER)
	$(GO) vet ./...
	$(LINTER) run --allow-parallel-runners ./...

# A linter of the right version is borrowed; any other is left as it is.
$(LINTER):
	@mkdir -p $(@D)
	@for found in "$$(command -v golangci-lint)" "$$($(GO) env GOPATH)/bin/golangci-lint"; do \
		if "$$found" version 2>/dev/null | grep -qF 'version $(LINTER_VERSION) '; then exec ln -sf "$$found" $@; fi; \
	done; \
	echo "Building golangci-lint $(LINTER_VERSION), which takes a few minutes once."; \
	GOBIN="$$PWD/$(@D)" $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINTER_VERSION)

# dist compiles only the program. This covers the tests and scripts too.
vet-platforms:
	GOOS=darwin GOARCH=arm64 $(GO) vet -trimpath ./...
	GOOS=windows GOARCH=amd64 $(GO) vet -trimpath ./...

install: build share
	umask 022 && mkdir -p "$(DESTDIR)$(BINDIR)" "$(DESTDIR)$(MANDIR)/man1" "$(DESTDIR)$(BASHCOMPDIR)" \
		"$(DESTDIR)$(ZSHCOMPDIR)" "$(DESTDIR)$(FISHCOMPDIR)" "$(DESTDIR)$(FISHCONFDIR)"
	install -m 755 bin/git-decapod "$(DESTDIR)$(BINDIR)/git-decapod"
	@rm -f "$(DESTDIR)$(MANDIR)"/man1/git-decapod-*.1
	install -m 644 bin/share/man/man1/* "$(DESTDIR)$(MANDIR)/man1/"
	install -m 644 bin/share/bash-completion/completions/* "$(DESTDIR)$(BASHCOMPDIR)/"
	install -m 644 bin/share/zsh/site-functions/* "$(DESTDIR)$(ZSHCOMPDIR)/"
	install -m 644 bin/share/fish/vendor_completions.d/* "$(DESTDIR)$(FISHCOMPDIR)/"
	install -m 644 bin/share/fish/vendor_conf.d/* "$(DESTDIR)$(FISHCONFDIR)/"
	@[ -n "$(DESTDIR)" ] || case ":$$PATH:" in *":$(BINDIR):"* | *":$(BINDIR)/:"*) ;; *) \
		echo "$(BINDIR) is not on your PATH, so git will not find the command. Add this to your shell's profile:"; \
		echo "  export PATH=\"$(BINDIR):\$$PATH\"" ;; \
	esac

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/git-decapod"
	rm -f "$(DESTDIR)$(MANDIR)/man1/git-decapod.1" "$(DESTDIR)$(MANDIR)"/man1/git-decapod-*.1
	rm -f "$(DESTDIR)$(BASHCOMPDIR)/git-decapod" "$(DESTDIR)$(FISHCOMPDIR)/git-decapod.fish" "$(DESTDIR)$(FISHCONFDIR)/git-decapod.fish"
	rm -f "$(DESTDIR)$(ZSHCOMPDIR)/_git-decapod" "$(DESTDIR)$(ZSHCOMPDIR)/_git_decapod"

demo: build
	@sh scripts/demo.sh bin

# An installed copy is timed: Linux maps the file that the linker wrote more slowly.
bench: build
	@mkdir -p bin/installed && install bin/git-decapod bin/installed/
	@$(GO) run ./scripts/bench -bin bin/installed $(BENCHFLAGS)

stress: build
	$(GO) test ./scripts/stress -count=1 -timeout=30m -v -run '^Test' -full -bin "$$PWD/bin/git-decapod" $(STRESSFLAGS)
	@$(MAKE) --no-print-directory fuzz

# go test fuzzes one target at a time. Shrinking each new input would take up most of a short run.
fuzz:
	@for target in $(FUZZ_TARGETS); do \
		out=$$($(GO) test "./$${target%:*}" -run '^$$' -fuzz "^$${target#*:}$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x 2>&1) || { echo "$$out"; exit 1; }; \
		echo "$$target: passed, $$(echo "$$out" | grep -o 'execs: [0-9]*' | tail -n 1 | cut -d ' ' -f 2) inputs in $(FUZZTIME)"; \
	done

clean:
	rm -rf bin dist
