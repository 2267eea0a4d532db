package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// parseArguments reads a command line as GNU getopt_long does. pflag would not do: it drops the = of -p=x, skips
// -test.x and takes no prefixes. The errors quote an option's name and nothing that follows it, which may
// be a password.
func parseArguments(args []string) (given []assignment, stray []string, err error) {
	add := func(o *option, attached string, isAttached bool) error {
		switch {
		case o.isSwitch() && isAttached:
			return fmt.Errorf("--%s takes no value", o.name)
		case !o.isSwitch() && !isAttached:
			if len(args) == 0 {
				return fmt.Errorf("--%s needs a value", o.name)
			}
			attached, args = args[0], args[1:]
		}
		given = append(given, assignment{option: o, text: attached, place: "--" + o.name})
		return nil
	}

	for len(args) > 0 && err == nil {
		word := args[0]
		args = args[1:]
		switch {
		case word == "--":
			return given, append(stray, args...), nil
		case strings.HasPrefix(word, "--"):
			name, attached, isAttached := strings.Cut(word[2:], "=")
			o, unknown := findLong(name)
			if unknown != nil {
				return nil, nil, unknown
			}
			err = add(o, attached, isAttached)
		case strings.HasPrefix(word, "-") && word != "-":
			for letters := word[1:]; letters != "" && err == nil; {
				letter, size := utf8.DecodeRuneInString(letters)
				letters = letters[size:]
				switch o := find(func(o *option) bool { return o.short == letter && letter != 0 }); {
				case o == nil:
					err = fmt.Errorf("unknown option -%c", letter)
				case o.isSwitch():
					err = add(o, "", false)
				default:
					err = add(o, letters, letters != "")
					letters = ""
					if err == nil {
						takeForServer(&given[len(given)-1])
					}
				}
			}
		default:
			stray = append(stray, word)
		}
	}
	return given, stray, err
}

// takeForServer tells GMiner's -s HOST:PORT from ccminer's -s SECONDS.
func takeForServer(a *assignment) {
	if a.name == "scantime" && strings.Contains(a.text, ":") {
		a.option, a.place = named("server"), "--server"
	}
}

// findLong takes an option's name, or a start that only one has.
func findLong(name string) (*option, error) {
	if o := named(name); o != nil {
		return o, nil
	}
	if name == "" {
		return nil, errors.New("an option has no name before its =")
	}
	fits := slices.DeleteFunc(slices.Clone(allOptions), func(o *option) bool { return !strings.HasPrefix(o.name, name) })
	if ccminers := slices.DeleteFunc(slices.Clone(fits), func(o *option) bool { return o.is(added) }); len(ccminers) == 1 {
		return ccminers[0], nil
	}
	switch len(fits) {
	case 0:
		return nil, unknownOption(name)
	case 1:
		return fits[0], nil
	}
	var names []string
	for _, o := range fits {
		names = append(names, "--"+o.name)
	}
	return nil, fmt.Errorf("--%s is ambiguous: it begins %s", name, strings.Join(names, ", "))
}

func unknownOption(name string) error {
	// A value may have run into the name, for lack of a space or inside quotes.
	if o := find(func(o *option) bool { return o.is(secret) && strings.HasPrefix(name, o.name) }); o != nil {
		return fmt.Errorf("unknown option --%s...; did you mean --%[1]s?", o.name)
	}
	if end := strings.IndexAny(name, " :@/?"); end >= 0 {
		name = name[:end] + "..."
	}
	var names []string
	for _, o := range allOptions {
		if o.ignored == "" {
			names = append(names, o.name)
		}
	}
	if similar := nearest(name, names); similar != "" {
		return fmt.Errorf("unknown option --%.40s; did you mean --%s?", name, similar)
	}
	return fmt.Errorf("unknown option --%.40s", name)
}
