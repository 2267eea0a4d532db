package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"adit/internal/pool"
)

// poolKeys are the keys of an entry of "pools", with the options that they stand for.
var poolKeys = map[string]string{
	"url": "url", "user": "user", "pass": "pass", "userpass": "userpass", "name": "pool-name", "algo": "pool-algo",
	"scantime": "pool-scantime", "max-diff": "pool-max-diff", "max-rate": "pool-max-rate", "time-limit": "pool-time-limit",
	"shares-limit": "pool-shares-limit", "disabled": "pool-disabled", "devices": "pool-devices", "worker": "worker", "proxy": "proxy",
}

// topKeys are the same for the config itself.
var topKeys = func() map[string]string {
	keys := map[string]string{}
	for _, o := range allOptions {
		if !o.is(lineOnly) {
			keys[o.name] = o.name
		}
	}
	return keys
}()

// fileReader turns a config file into the assignments of a command line that would say the same.
type fileReader struct {
	document
	settings *Settings // for the notes
}

func parseFile(name string, data []byte, s *Settings) ([]assignment, error) {
	d, root, err := parseDocument(name, data)
	if err != nil {
		return nil, err
	}
	r := fileReader{d, s}
	members, err := r.members(root, "the config")
	if err != nil {
		return nil, err
	}
	var pools []assignment
	if i := slices.IndexFunc(members, func(m node) bool { return normalize(m.key) == "pools" }); i >= 0 {
		pools, err = r.readPools(members[i])
		if err != nil {
			return nil, err
		}
		members = slices.Delete(members, i, i+1)
	}
	given, err := r.readMembers(members, topKeys)
	if err != nil {
		return nil, err
	}
	given = append(coverAllPools(given), pools...)
	return given, checkProxies(given)
}

// members keeps the last of those with the same key, and leaves out comments and those that are null.
func (r fileReader) members(object node, what string) (members []node, err error) {
	all, err := r.children(object, '{', what)
	for _, m := range all {
		if strings.HasPrefix(m.key, "_") || m.is("null") {
			continue
		}
		if i := slices.IndexFunc(members, func(earlier node) bool { return earlier.key == m.key }); i >= 0 {
			r.settings.note("%s is given twice, and only this one counts", r.place(m))
			members = slices.Delete(members, i, i+1)
		}
		members = append(members, m)
	}
	return members, err
}

func (r fileReader) place(m node) string { return r.position(m.offset) + ": " + quote(m.key) }

func isURL(a assignment) bool { return a.name == "url" }

func (r fileReader) readPools(array node) (given []assignment, err error) {
	entries, err := r.children(array, '[', `"pools"`)
	if err != nil {
		return nil, err
	}
	if len(entries) > pool.MaxPools {
		return nil, errTooManyPools
	}
	for _, entry := range entries {
		members, err := r.members(entry, "a pool")
		if err != nil {
			return nil, err
		}
		own, err := r.readMembers(members, poolKeys)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(own, isURL) {
			return nil, fmt.Errorf(`%s: this pool has no "url"`, r.position(entry.offset))
		}
		given = append(given, own...)
	}
	return given, nil
}

// readMembers puts the URL first, since the other keys of an object are about it wherever they stand.
func (r fileReader) readMembers(members []node, keys map[string]string) (given []assignment, err error) {
	for _, m := range members {
		o := named(keys[m.key])
		if o == nil {
			o, m = r.translate(m, members, keys)
		}
		if o == nil {
			r.noteUnusedKey(m, keys)
			continue
		}
		text, ok := r.readValue(o, m)
		if strings.ContainsRune(text, utf8.RuneError) {
			return nil, fmt.Errorf("%s: the value is not valid text; save the file as UTF-8", r.place(m))
		}
		a := assignment{option: o, text: text, place: r.place(m)}
		switch {
		case ok && isURL(a):
			given = slices.Insert(given, 0, a)
		case ok:
			given = append(given, a)
		}
	}
	return settleForeign(given)
}

func (r fileReader) readValue(o *option, m node) (text string, ok bool) {
	truth, isTruth := m.truth()
	switch {
	case o.isSwitch():
		if !isTruth {
			r.settings.note("%s: JSON option %s invalid: it takes true or false", r.position(m.offset), o.name)
		}
		return "", truth
	case o.name == "pool-disabled" && isTruth:
		return map[bool]string{false: "0", true: "1"}[truth], true
	case o.value == "LIST" && m.raw[0] == '[':
		text, ok = r.commaList(m)
	default:
		text, ok = m.scalar()
	}
	if !ok {
		r.settings.note("%s: JSON option %s invalid: it takes a number or a string", r.position(m.offset), o.name)
	}
	if !o.is(secret) || o.name == "url" || o.name == "proxy" { // pasting leaves spaces, which only a password may mean
		text = strings.TrimSpace(text)
	}
	return text, ok
}

func (r fileReader) noteUnusedKey(m node, keys map[string]string) {
	known := slices.DeleteFunc(slices.Sorted(maps.Keys(keys)), func(key string) bool { return named(keys[key]).ignored != "" })
	similar := nearest(m.key, known)
	switch {
	case named(m.key) != nil || similar == normalize(m.key):
		r.settings.note("%s is ignored in this place", r.place(m))
	case similar != "":
		r.settings.note("%s is no option, and is ignored; did you mean %q?", r.place(m), similar)
	default:
		r.settings.note("%s is no option, and is ignored", r.place(m))
	}
}
