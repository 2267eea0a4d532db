package config

import (
	"errors"
	"slices"
	"strings"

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
	for _, s := range table {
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
func (f flagValue) Set(text string) (err error) {
	if f.option.set == nil {
		return errors.New("is an option of mining, which takes no command")
	}
	if f.option.isSwitch() {
		if text != "true" {
			return errors.New("takes no value")
		}
		text = ""
	}
	var remark error
	err = f.option.set(f.settings, value{text, func(string) { remark = errors.New("must be a plain or whole number") }})
	if err == nil {
		err = remark
	}
	return err
}
