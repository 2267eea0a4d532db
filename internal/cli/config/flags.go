package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// AddFlags gives one of adit's own commands the options of these names.
func (s *Settings) AddFlags(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		o := named(name)
		f := flags.VarPF(flagValue{o, s}, o.name, strings.Trim(string(o.short), "\x00"), o.help)
		if o.isSwitch() {
			f.NoOptDefVal = "true"
		}
	}
}

// Listed names the options under these titles of the help, or with none under any.
func Listed(titles ...string) (names []string) {
	for _, s := range sections {
		for _, o := range s.options {
			if o.help != "" && (len(titles) == 0 || slices.Contains(titles, s.title)) {
				names = append(names, o.name)
			}
		}
	}
	return names
}

type flagValue struct {
	option   *option
	settings *Settings
}

func (f flagValue) String() string {
	if f.option.isSwitch() {
		return "false"
	}
	return ""
}

func (f flagValue) Type() string {
	if f.option.isSwitch() {
		return "bool"
	}
	return f.option.value
}

// Set refuses what ccminer's command line lets pass with a remark, since no old script runs these commands.
func (f flagValue) Set(text string) error {
	if f.option.isSwitch() {
		if text != "true" {
			return errors.New("takes no value")
		}
		text = ""
	}
	var remark error
	err := f.settings.set(f.option, new(Pool), value{text, func(string) { remark = errors.New("must be a plain or whole number") }})
	return cmp.Or(err, remark)
}

// Seconds is a command's own flag for a time, whose default is the variable's value.
func Seconds(at *time.Duration, low, high float64) pflag.Value {
	return numberFlag{"SECONDS", fmt.Sprint(at.Seconds()), seconds(at, low, high)}
}

// Whole is the same for a whole number.
func Whole[T uint32 | uint64](at *T, high float64) pflag.Value {
	return numberFlag{"N", fmt.Sprint(*at), func(v value) error {
		n, err := v.number(0, high)
		if n != math.Trunc(n) {
			return errors.New("must be a whole number")
		}
		*at = T(n)
		return err
	}}
}

type numberFlag struct {
	kind, initial string // for the help
	set           setter
}

func (f numberFlag) Type() string   { return f.kind }
func (f numberFlag) String() string { return f.initial }

// Set takes a number with nothing around it.
func (f numberFlag) Set(text string) error {
	if leadingNumber.FindString(text) != text {
		text = "" // which every setter refuses, naming its bounds
	}
	return f.set(value{text: text})
}
