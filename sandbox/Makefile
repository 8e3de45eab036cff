# Kubernetes reports v0.0.0 unless the linker tells it its version.
VERSION := $(shell awk '$$1 == "k8s.io/kubernetes" {print $$2}' go.mod)
NUMBERS := $(subst ., ,$(VERSION:v%=%))
STAMP := gitVersion=$(VERSION) gitMajor=$(word 1,$(NUMBERS)) gitMinor=$(word 2,$(NUMBERS)) gitCommit= gitTreeState=clean
LDFLAGS := -s -w $(foreach package,k8s.io/component-base/version k8s.io/client-go/pkg/version,$(STAMP:%=-X $(package).%))
SOURCES := $(shell find cmd/sandbox internal -name '*.go' ! -name '*_test.go' ! -path 'internal/recording/*')

../bin/sandbox: Makefile go.mod go.sum $(SOURCES)
	go build -ldflags '$(LDFLAGS)' -o $@ ./cmd/sandbox
	@touch $@

.PHONY: test
test: ../bin/sandbox
	go test ./...
