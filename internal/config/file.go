package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// poolKeys are the keys of an entry of "pools", with the options that they stand for.
var poolKeys = map[string]string{
	"url": "url", "user": "user", "pass": "pass", "userpass": "userpass", "name": "pool-name", "algo": "pool-algo",
	"scantime": "pool-scantime", "max-diff": "pool-max-diff", "max-rate": "pool-max-rate", "time-limit": "pool-time-limit",
	"disabled": "pool-disabled",
}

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
	if i := slices.IndexFunc(members, func(m node) bool { return m.key == "pools" }); i >= 0 {
		if pools, err = r.readPools(members[i]); err != nil {
			return nil, err
		}
		members = slices.Delete(members, i, i+1)
	}
	isKey := func(o *option) bool { return !o.is(lineOnly) }
	given, err := r.readMembers(members, append(optionNames(isKey), "pools"), func(key string) *option {
		return find(func(o *option) bool { return o.name == key && isKey(o) })
	})
	return append(given, pools...), err
}

// members keeps the last of those with the same key.
func (r fileReader) members(object node, what string) (members []node, err error) {
	all, err := r.children(object, '{', what)
	for _, m := range all {
		if i := slices.IndexFunc(members, func(earlier node) bool { return earlier.key == m.key }); i >= 0 {
			if !strings.HasPrefix(m.key, "_") {
				r.settings.note("%s is given twice, and only this one counts", r.place(m))
			}
			members = slices.Delete(members, i, i+1)
		}
		members = append(members, m)
	}
	return members, err
}

func (r fileReader) place(m node) string { return r.position(m.offset) + ": " + quote(m.key) }

func (r fileReader) readPools(array node) (given []assignment, err error) {
	entries, err := r.children(array, '[', `"pools"`)
	if err != nil {
		return nil, err
	}
	if len(entries) > maxPools {
		return nil, errTooManyPools
	}
	for _, entry := range entries {
		members, err := r.members(entry, "a pool")
		if err != nil {
			return nil, err
		}
		pool, err := r.readMembers(members, slices.Sorted(maps.Keys(poolKeys)), func(key string) *option { return named(poolKeys[key]) })
		if err != nil {
			return nil, err
		}
		if len(pool) == 0 || pool[0].name != "url" {
			return nil, fmt.Errorf(`%s: this pool has no "url"`, r.position(entry.offset))
		}
		given = append(given, pool...)
	}
	return given, nil
}

// readMembers puts the URL first, since the other keys of an object are about it wherever they stand.
func (r fileReader) readMembers(members []node, keys []string, lookUp func(key string) *option) (given []assignment, err error) {
	for _, m := range members {
		o := lookUp(m.key)
		if o == nil {
			r.remarkOnUnknown(m, keys)
			continue
		}
		text, ok := r.readValue(o, m)
		if strings.ContainsRune(text, utf8.RuneError) {
			return nil, fmt.Errorf("%s: the value is not valid text; save the file as UTF-8", r.place(m))
		}
		if a := (assignment{option: o, text: text, place: r.place(m)}); ok && o.name == "url" {
			given = slices.Insert(given, 0, a)
		} else if ok {
			given = append(given, a)
		}
	}
	return given, nil
}

func (r fileReader) readValue(o *option, m node) (text string, ok bool) {
	switch {
	case o.isSwitch() && (m.is("true") || m.is("false")):
		return "", m.is("true")
	case o.isSwitch():
		r.settings.note("%s: JSON option %s invalid: it takes true or false", r.position(m.offset), m.key)
		return "", false
	case o.name == "pool-disabled" && m.is("true"):
		return "1", true
	case o.name == "pool-disabled" && m.is("false"):
		return "0", true
	}
	if text, ok = m.scalar(); !ok {
		r.settings.note(`%s: JSON option %s invalid: it takes a number or a string, and a list is a string such as "0,1"`, r.position(m.offset), m.key)
	}
	return text, ok
}

// remarkOnUnknown is silent about a key that resembles no option or turns nothing on: real files are full of those.
func (r fileReader) remarkOnUnknown(m node, keys []string) {
	if strings.HasPrefix(m.key, "_") || m.is("false") || m.is("null") {
		return
	}
	if named(m.key) != nil {
		r.settings.note("%s is ignored in this place", r.place(m))
	} else if similar := nearest(m.key, keys); similar != "" {
		r.settings.note("%s is no option, and is ignored; did you mean %q?", r.place(m), similar)
	}
}
