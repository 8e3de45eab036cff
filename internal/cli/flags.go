package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/release"
)

// period is a flag for a time that cannot be negative.
type period struct {
	*time.Duration
	zeroAllowed bool
}

func (p period) Type() string { return "duration" }

func (p period) Set(text string) (err error) {
	if *p.Duration, err = time.ParseDuration(text); err != nil || *p.Duration < 0 || *p.Duration == 0 && !p.zeroAllowed {
		return errors.New("give a positive time with its unit, such as 90s or 5m")
	} else if *p.Duration == 0 {
		*p.Duration = time.Nanosecond // zero would mean the default
	}
	return nil
}

// judging holds the flags that bear on a verdict.
type judging struct {
	gate      gate.Options
	ruleFiles []string
}

func (j *judging) ruleFlag(command *cobra.Command) {
	command.Flags().StringArrayVar(&j.ruleFiles, "health-rules", nil, "Judge custom resources by the CEL rules in this `file`")
}

func (j *judging) flags(command *cobra.Command) {
	j.gate = gate.Options{Timeout: gate.DefaultTimeout, Patience: gate.DefaultPatience}
	command.Flags().Var(period{&j.gate.Timeout, false}, "timeout", "How long to wait for a verdict")
	command.Flags().Var(period{&j.gate.Patience, true}, "patience", "How long to bear a cause that may heal, such as a missing Secret")
	command.Flags().Var(period{&j.gate.Soak, true}, "soak", "How long everything must stay healthy")
	j.ruleFlag(command)
}

func (j *judging) rules() (*health.Rules, error) {
	var all []health.Rule
	for _, name := range j.ruleFiles {
		file, err := manifest.ReadFile(name, nil, manifest.MaxDocumentSize)
		if err != nil {
			return nil, release.Invalid(err)
		}
		rules, err := health.ParseRules(name, file.Data)
		if err != nil {
			return nil, release.Invalid(err)
		}
		all = append(all, rules...)
	}
	rules, err := health.NewRules(all...)
	return rules, release.Invalid(err)
}

// arguments accepts the arguments that are named, of which those in brackets are optional.
func arguments(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) > len(names) {
			return fmt.Errorf("too many arguments: it takes %d", len(names))
		} else if len(args) < len(names) && names[len(args)][0] != '[' {
			return fmt.Errorf("%s is missing", names[len(args)])
		}
		return nil
	}
}
