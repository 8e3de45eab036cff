VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)

.PHONY: build sandbox test lint

build:
	go build -o bin/landfall ./cmd/landfall

sandbox:
	@test -x bin/sandbox || echo "Building the sandbox, a real Kubernetes control plane. The first build takes minutes."
	@$(MAKE) --no-print-directory -s -C sandbox

test: sandbox
	go test ./...
	$(MAKE) -C sandbox test

lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet ./...
	cd sandbox && go vet ./...
	golangci-lint run
	cd sandbox && golangci-lint run
