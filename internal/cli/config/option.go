package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// An option is a row of the table.
type option struct {
	name  string // the long option, and the config key
	short rune
	value string // what the help calls its value; empty for a switch
	help  string // empty for one that the help leaves out

	set setter // call it through Settings.set, which binds it

	traits  trait
	sameAs  string // the option whose setting this one sets too, so that the two can conflict
	ignored string // why it does nothing
	refused error  // why a config with it cannot be used
}

type trait int

const (
	secret   trait = 1 << iota // its value may hold a password
	added                      // ccminer 2.3.1 lacks it, so it must not make a prefix of ccminer's ambiguous
	perPool                    // it is about the latest pool
	lineOnly                   // it is no config key
)

func (o *option) is(t trait) bool { return o.traits&t != 0 }
func (o *option) isSwitch() bool  { return o.value == "" }

// setting names what the option sets.
func (o *option) setting() string {
	if o.sameAs != "" {
		return o.sameAs
	}
	return o.name
}

type section struct {
	title   string
	options []*option
}

// sections and allOptions describe the options. Their setters are bound to no settings in use.
var (
	sections   = table(new(Settings), new(Pool))
	allOptions = flatten(sections)
)

func flatten(sections []section) (all []*option) {
	for _, s := range sections {
		all = append(all, s.options...)
	}
	return all
}

// set gives an option of the table its value.
func (s *Settings) set(o *option, p *Pool, v value) error {
	if check := s.checks[o.name]; check != nil {
		if err := check(v.text); err != nil {
			return err
		}
	}
	bound := flatten(table(s, p))[slices.Index(allOptions, o)]
	return bound.set(v)
}

func find(fits func(*option) bool) *option {
	if i := slices.IndexFunc(allOptions, fits); i >= 0 {
		return allOptions[i]
	}
	return nil
}

func named(name string) *option { return find(func(o *option) bool { return o.name == name }) }

// An assignment is one use of an option.
type assignment struct {
	*option
	text  string
	place string // for messages: "--algo", or `pools.conf:3:2: "algo"`
	inURL bool   // it is the password of a URL
	bare  bareURL
}

func (a assignment) String() string {
	switch {
	case a.isSwitch():
		return a.name
	case a.is(secret), a.name == "user" && strings.Contains(a.text, ":"): // the latter may be curl's USER:PASS
		return a.name + " ****"
	}
	return a.name + " " + quote(a.text)
}

// apply gives the value to the settings, or to p if the option is one pool's.
func (a assignment) apply(s *Settings, p *Pool) (err error) {
	v := value{text: a.text, note: func(text string) { s.note("%s: %s", a.place, text) }}
	switch {
	case a.ignored != "":
		s.note("--%s is ignored: %s", a.name, a.ignored)
	case a.option == requireTLS: // a poolDraft records it
	case a.option == allTLS:
		s.allTLS = true
	case a.option == disablePool:
		p.Disabled = true
	case a.option == disableAll:
		s.common.Disabled = true
	default:
		err = s.set(a.option, p, v)
	}
	if err != nil && redact(a.text) != a.text && strings.Contains(err.Error(), `"`) {
		return fmt.Errorf("%s: cannot be %s", a.place, quote(a.text)) // the error quotes some of it
	}
	if err != nil {
		return fmt.Errorf("%s: %w", a.place, err)
	}
	return nil
}

// note adds a line for the log, once.
func (s *Settings) note(format string, args ...any) {
	const most = 100
	if text := fmt.Sprintf(format, args...); len(s.Notes) < most && !slices.Contains(s.Notes, text) {
		s.Notes = append(s.Notes, text)
	}
}

// quote shows the start of a user's text, which may be a URL that has strayed into another option.
func quote(text string) string { return fmt.Sprintf("%.60q", redact(text)) }

var afterHost = regexp.MustCompile(`(?s)((?://|@|:\d)[^/?#]*)[/?#].*|\?.*`)

// redact leaves out the parts of a URL that may hold a secret: the login, the path and the query.
func redact(text string) string {
	if at := strings.LastIndexByte(text, '@'); at >= 0 {
		text = "****" + text[at:]
	}
	return afterHost.ReplaceAllString(text, "$1")
}
