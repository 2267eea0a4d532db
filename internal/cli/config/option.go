package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"adit/internal/pool"
)

// An option is a row of the table.
type option struct {
	name  string // the long option, and the config key
	short rune
	value string // what the help calls its value; empty for a switch
	help  string // empty for one that the help leaves out

	// One of these takes the value. setPool sets the latest pool, or with the trait common all that do not say otherwise.
	set     func(*Settings, value) error
	setPool func(*pool.Config, value) error

	traits  trait
	sameAs  string // the option whose setting this one sets too, so that the two can conflict
	ignored string // why it does nothing
	refused error  // why a config with it cannot be used
}

type trait int

const (
	secret   trait = 1 << iota // its value may hold a password
	added                      // ccminer 2.3.1 lacks it, so it must not make a prefix of ccminer's ambiguous
	common                     // see setPool
	lineOnly                   // it is no config key
)

func (o *option) is(t trait) bool { return o.traits&t != 0 }
func (o *option) isSwitch() bool  { return o.value == "" }
func (o *option) ofOnePool() bool { return o.setPool != nil && !o.is(common) }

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

var allOptions = func() (all []*option) {
	for _, s := range table {
		all = append(all, s.options...)
	}
	return all
}()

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
}

func (a assignment) String() string {
	switch {
	case a.isSwitch():
		return a.name
	case a.is(secret):
		return a.name + " ****"
	case a.name == "user" && strings.Contains(a.text, ":"): // as curl takes a login
		return a.name + " ****"
	}
	return a.name + " " + quote(a.text)
}

// apply gives the value to the settings, or to p if the option is one pool's.
func (a assignment) apply(s *Settings, p *pool.Config) (err error) {
	v := value{text: a.text, note: func(text string) { s.note("%s: %s", a.place, text) }}
	switch {
	case a.ignored != "":
		s.note("--%s is ignored: %s", a.name, a.ignored)
	case a.set != nil:
		err = a.set(s, v)
	case a.is(common):
		err = a.setPool(&s.common, v)
	default:
		err = a.setPool(p, v)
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
