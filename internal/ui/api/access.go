package api

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// Access says who may do what. With its zero value, whoever can reach the port may read.
type Access struct {
	rules    []rule // the first that matches a client counts; with none, all are admitted
	allWrite bool   // if there are no rules
}

type rule struct {
	clients netip.Prefix // invalid for all, of either IP version
	rights  rights
}

// rights are the commands that a client may run.
type rights struct {
	reads, writes bool
	named         []string
}

func (r rights) has(c command) bool {
	return c.writes && r.writes || !c.writes && r.reads || slices.Contains(r.named, c.name)
}

func (r rights) includesWrites() bool {
	return slices.ContainsFunc(commands(), func(c command) bool { return c.writes && r.has(c) })
}

// ParseAccess reads --api-allow, "[GROUP:]IP[/BITS],...", and --api-groups, "GROUP:COMMAND:COMMAND,...". Where there is
// no list of clients, remote lets all of them write.
func ParseAccess(allow, groups string, remote bool) (Access, error) {
	byLetter, err := parseGroups(groups)
	if err != nil {
		return Access{}, fmt.Errorf("--api-groups: %w", err)
	}
	access := Access{allWrite: remote}
	for _, item := range splitList(allow) {
		r, err := parseRule(item, byLetter)
		if err != nil {
			return Access{}, fmt.Errorf("--api-allow: %w", err)
		}
		access.rules = append(access.rules, r)
	}
	return access, nil
}

// splitList returns the items between commas that are not blank.
func splitList(list string) (items []string) {
	for item := range strings.SplitSeq(list, ",") {
		items = append(items, strings.TrimSpace(item))
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

func parseGroups(groups string) (map[string]rights, error) {
	byLetter := map[string]rights{"R": {reads: true}, "W": {reads: true, writes: true}}
	for _, item := range splitList(groups) {
		letter, names, _ := strings.Cut(item, ":")
		letter = strings.ToUpper(letter)
		if _, taken := byLetter[letter]; taken || !isLetter(letter) {
			return nil, fmt.Errorf("%.40q must begin with a letter of its own, other than R and W, and a colon", item)
		}
		var r rights
		for name := range strings.SplitSeq(strings.ToLower(names), ":") {
			if _, known := findCommand(name); known {
				r.named = append(r.named, name)
			} else if name == "*" {
				r.reads = true
			} else {
				return nil, fmt.Errorf("there is no command %.40q", name)
			}
		}
		byLetter[letter] = r
	}
	return byLetter, nil
}

func isLetter(text string) bool { return len(text) == 1 && 'A' <= text[0] && text[0] <= 'Z' }

func parseRule(item string, byLetter map[string]rights) (rule, error) {
	letter, clients, _ := strings.Cut(item, ":")
	letter = strings.ToUpper(letter)
	if !isLetter(letter) {
		letter, clients = "R", item
	}
	rights, defined := byLetter[letter]
	if !defined {
		return rule{}, fmt.Errorf("group %s is not in --api-groups", letter)
	}
	if clients == "0/0" {
		return rule{rights: rights}, nil
	}
	if address, err := netip.ParseAddr(clients); err == nil {
		return rule{netip.PrefixFrom(address, address.BitLen()), rights}, nil
	}
	prefix, err := netip.ParsePrefix(clients)
	if err != nil {
		return rule{}, fmt.Errorf("%.60q is not an address such as 192.168.0.7, 192.168.0.0/24 or 0/0", clients)
	}
	return rule{prefix, rights}, nil
}

func (r rule) matchesAll() bool { return r.clients.Bits() <= 0 }

func (a Access) rightsOf(client netip.Addr) (_ rights, admitted bool) {
	for _, r := range a.rules {
		if !r.clients.IsValid() || r.clients.Contains(client.Unmap().WithZone("")) {
			return r.rights, true
		}
	}
	if len(a.rules) > 0 {
		return rights{}, false
	}
	return rights{reads: true, writes: a.allWrite}, true
}

// ListsEveryone reports whether the list of clients has 0/0, which asks for the port to be opened to the network.
func (a Access) ListsEveryone() bool { return slices.ContainsFunc(a.rules, rule.matchesAll) }

func (a Access) letsAnyoneWrite() bool {
	return len(a.rules) == 0 && a.allWrite || slices.ContainsFunc(a.rules, func(r rule) bool { return r.matchesAll() && r.rights.includesWrites() })
}

func (a Access) describe() string {
	switch {
	case a.letsAnyoneWrite():
		return "with full control"
	case slices.ContainsFunc(a.rules, func(r rule) bool { return r.rights.includesWrites() }):
		return "with control from the listed addresses"
	}
	return "read-only"
}
