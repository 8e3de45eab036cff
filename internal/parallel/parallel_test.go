package parallel_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"landfall.dev/landfall/internal/parallel"
)

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if got := recover(); got != "broken" {
			t.Errorf("recovered %v", got)
		}
	}()
	var all sync.WaitGroup
	all.Add(3)
	parallel.Each(3, []int{0, 1, 2}, func(int, int) {
		all.Done()
		all.Wait()
		panic("broken")
	})
}

func TestMapKeepsTheOrderAndGivesTheFirstError(t *testing.T) {
	inputs := make([]int, 1000)
	for i := range inputs {
		inputs[i] = i
	}
	if got, err := parallel.Map(inputs, func(i int) (int, error) { return i, nil }); err != nil || !slices.Equal(got, inputs) {
		t.Errorf("got %v and %v", got, err)
	}
	_, err := parallel.Map(inputs, func(i int) (int, error) {
		if i >= 500 {
			return 0, fmt.Errorf("at %d", i)
		}
		return i, nil
	})
	if fmt.Sprint(err) != "at 500" {
		t.Errorf("got %v", err)
	}
}
