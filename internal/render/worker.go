package render

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"sync"
	"syscall"

	"landfall.dev/landfall/internal/source"
)

// Templates are programs, and nothing within a process can stop one. So a tenant's source is
// rendered in a worker: this same program, which gets orders and gives replies as JSON on its standard files.

const (
	workerFlag = "--render-worker"
	// exitCrashed is Go's own, for a heap or a stack that cannot grow.
	exitCrashed = 2
)

// order is a source to render, or the answer to a worker's question.
type order struct {
	Input        *Input
	Target       Target
	Dependencies []dependency

	Served served
	Found  []byte
	Error  string
}

type dependency struct {
	Spec    source.Spec
	Content *source.Content
}

// reply is the outcome of an order, or a question about the cluster.
type reply struct {
	Result *Result
	Error  string
	// Needs are the dependencies to fetch before the order is given again.
	Needs []source.Spec

	AsksServed bool
	Asks       *lookup
}

// WorkIfAsked does not return in a process that was started as a worker. A program that uses [Workers] calls it first.
func WorkIfAsked() {
	if len(os.Args) != 2 || os.Args[1] != workerFlag {
		return
	}
	signal.Ignore(os.Interrupt, syscall.SIGTERM) // it ends with its input
	parent := relay{orders: make(chan order), replies: json.NewEncoder(os.Stdout)}
	os.Stdout = os.Stderr // libraries print
	debug.SetMaxStack(maxWorkerMemory / 16)
	debug.SetGCPercent(200)
	debug.SetMemoryLimit(maxWorkerMemory / 2)
	limitMemory(maxWorkerMemory)
	go func() {
		for next := range parent.orders {
			_ = parent.replies.Encode(parent.carryOut(next)) // the parent has gone
		}
	}()
	for decoder := json.NewDecoder(os.Stdin); ; {
		var next order
		if decoder.Decode(&next) != nil {
			os.Exit(0)
		}
		parent.orders <- next
	}
}

// relay is the parent as a worker sees it, and the cluster through it.
type relay struct {
	orders  chan order
	replies *json.Encoder
}

func (r relay) carryOut(given order) (outcome reply) {
	defer func() {
		if panicked := recover(); panicked != nil {
			outcome = reply{Error: fmt.Sprint("internal error: ", panicked)}
		}
	}()
	var needing sync.Mutex
	given.Target.cluster = r
	given.Input.fetch = func(_ context.Context, spec source.Spec) (*source.Content, error) {
		if at := slices.IndexFunc(given.Dependencies, func(d dependency) bool { return d.Spec == spec }); at >= 0 {
			return given.Dependencies[at].Content, nil
		}
		needing.Lock()
		defer needing.Unlock()
		outcome.Needs = append(outcome.Needs, spec)
		return nil, errors.New("not fetched yet")
	}
	loaded, err := Load(context.Background(), *given.Input)
	if err == nil {
		outcome.Result, err = loaded.render(context.Background(), given.Target)
	}
	if err != nil {
		outcome.Result, outcome.Error = nil, err.Error()
	}
	return outcome
}

func (r relay) ask(question reply) (order, error) {
	_ = r.replies.Encode(question) // the parent has gone
	answer := <-r.orders
	if answer.Error != "" {
		return answer, errors.New(answer.Error)
	}
	return answer, nil
}

func (r relay) served(context.Context) (served, error) {
	answer, err := r.ask(reply{AsksServed: true})
	return answer.Served, err
}

func (r relay) find(_ context.Context, wanted lookup) ([]byte, error) {
	answer, err := r.ask(reply{Asks: &wanted})
	return answer.Found, err
}
