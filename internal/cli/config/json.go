package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A document is a config file's text, which is known to be valid JSON.
type document struct {
	name string
	text []byte
}

// A node is a value of the document. A member of an object has a key.
type node struct {
	key    string
	raw    json.RawMessage
	offset int
}

func parseDocument(name string, data []byte) (document, node, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return document{}, node{}, fmt.Errorf("%s: %w", name, err)
	}
	text = blank(lastComma, blank(comment, text))
	d := document{name, text}
	var root json.RawMessage
	if syntax, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(text, &root)); broken {
		at := max(int(syntax.Offset)-1, 0)
		return d, node{}, fmt.Errorf("%s: %s", d.position(at), explain(syntax, text[:at], text[at:]))
	}
	return d, node{raw: root, offset: len(text) - len(bytes.TrimLeft(text, " \t\r\n"))}, nil
}

// Other miners allow comments, and a comma after the last entry. Strings are matched only to be passed over.
var (
	comment   = regexp.MustCompile(`"(?:\\.|[^"\\])*"|(//.*|/\*(?s:.*?)\*/)`)
	lastComma = regexp.MustCompile(`"(?:\\.|[^"\\])*"|(,)\s*[\]}]`)
)

// blank writes spaces over the pattern's group, so that all else keeps its line and column.
func blank(pattern *regexp.Regexp, text []byte) []byte {
	for _, match := range pattern.FindAllSubmatchIndex(text, -1) {
		for i := match[2]; i < match[3]; i++ {
			if text[i] != '\n' {
				text[i] = ' '
			}
		}
	}
	return text
}

// explain describes the common mistakes, and leaves the rest to the decoder's message.
func explain(syntax *json.SyntaxError, before, rest []byte) string {
	if bytes.HasSuffix(before, []byte(`\`)) {
		return `JSON needs each backslash doubled, as in "C:\\adit\\adit.log"`
	}
	switch first, _ := utf8.DecodeRune(rest); first {
	case '#':
		return "a comment begins with //"
	case '\'', '“', '”':
		return `JSON needs straight double quotes, "`
	case 0:
		return "the file is not UTF-8, nor UTF-16 with a byte order mark"
	}
	return syntax.Error()
}

// position is "name:line:column".
func (d document) position(offset int) string {
	before := d.text[:offset]
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
	return fmt.Sprintf("%s:%d:%d", d.name, bytes.Count(before, []byte("\n"))+1, column)
}

// maxChildren is far more than there are options or pools.
const maxChildren = 1000

// children lists the members of an object, if opening is '{', or the items of an array, if it is '['.
func (d document) children(n node, opening json.Delim, what string) (children []node, err error) {
	decoder := json.NewDecoder(bytes.NewReader(n.raw))
	if first, _ := decoder.Token(); first != opening {
		return nil, fmt.Errorf("%s: %s must begin with %s", d.position(n.offset), what, opening)
	}
	for decoder.More() {
		if len(children) == maxChildren {
			return nil, fmt.Errorf("%s: %s has more than %d entries", d.position(n.offset), what, maxChildren)
		}
		var child node
		if opening == '{' {
			key, _ := decoder.Token()
			child.key, _ = key.(string)
		}
		if err := decoder.Decode(&child.raw); err != nil {
			return nil, err
		}
		child.offset = n.offset + int(decoder.InputOffset()) - len(child.raw)
		children = append(children, child)
	}
	return children, nil
}

// scalar is the text of a string or a number.
func (n node) scalar() (text string, ok bool) {
	switch first := n.raw[0]; {
	case first == '"':
		err := json.Unmarshal(n.raw, &text)
		return text, err == nil
	case first == '-' || '0' <= first && first <= '9':
		return strings.TrimSuffix(string(n.raw), ".0"), true // as a program may write a port
	}
	return "", false
}

func (n node) is(literal string) bool { return string(n.raw) == literal }

// with is the same member with another value.
func (n node) with(literal string) node { return node{n.key, json.RawMessage(literal), n.offset} }

// truth reads yes or no, however a config spells it.
func (n node) truth() (truth, ok bool) { return parseTruth(strings.Trim(string(n.raw), `"`)) }

// commaList writes an array of strings and numbers as the command line has it.
func (d document) commaList(array node) (text string, ok bool) {
	children, err := d.children(array, '[', "")
	items := make([]string, len(children))
	for i, child := range children {
		items[i], ok = child.scalar()
		if !ok {
			return "", false
		}
	}
	return strings.Join(items, ","), err == nil
}
