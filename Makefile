VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LDFLAGS := -s -w -X landfall.dev/landfall/internal/cli.version=$(VERSION)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
FUZZTIME ?= 30s
CONCURRENT := ./watch ./internal/release ./internal/controller ./internal/ui
GENERATOR := sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0

.PHONY: build sandbox demo test lint generate fuzz bench dist

build:
	go build -ldflags '$(LDFLAGS)' -o bin/landfall ./cmd/landfall

sandbox:
	@test -x bin/sandbox || echo "Building the sandbox, a real Kubernetes control plane. The first build takes minutes."
	@$(MAKE) --no-print-directory -s -C sandbox

demo: sandbox build
	@PATH="$(CURDIR)/bin:$$PATH" bin/sandbox run -- examples/demo.sh

# Each package starts a sandbox of its own, and its tests mostly wait.
test: sandbox
	go test -p 2 -parallel 8 -timeout 20m $$(go list ./... | grep -vxF "$$(go list $(CONCURRENT))")
	go test -race -p 1 -parallel 8 -timeout 20m $(CONCURRENT)
	$(MAKE) -C sandbox test

lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet ./...
	cd sandbox && go vet ./...
	golangci-lint run
	cd sandbox && golangci-lint run
	cd internal/ui && npx tsc

generate:
	go run $(GENERATOR) object crd paths=./api/... output:crd:dir=deploy/chart/crds
	LANDFALL_TEST_KUBECONFIG=none go test ./internal/cli -run Reference -update

fuzz:
	@git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ name; do \
		go test "./$${file%/*}" -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) || exit; done

bench: sandbox build
	go run ./bench $(BENCH)

dist:
	@VERSION='$(VERSION)' LDFLAGS='$(LDFLAGS)' deploy/dist.sh $(PLATFORMS)
