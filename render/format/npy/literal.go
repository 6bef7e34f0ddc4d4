package npy

import (
	"bytes"
	"fmt"
	"strconv"
)

// maxNesting bounds the depth of a header's brackets.
const maxNesting = 32

// parseLiteral reads the Python that a header is written in. A dict becomes a
// map[string]any and a tuple or list a []any, of strings, ints and bools.
func parseLiteral(source []byte) (any, error) {
	p := literalParser{source: source, rest: source}
	return p.value(0)
}

type literalParser struct{ source, rest []byte }

func (p *literalParser) want(what string) error {
	return fmt.Errorf("%s is needed at its byte %d", what, len(p.source)-len(p.rest))
}

// take consumes white space and then, if it is next, the text.
func (p *literalParser) take(text string) (ok bool) {
	p.rest, ok = bytes.CutPrefix(bytes.TrimLeft(p.rest, " \t\r\n"), []byte(text))
	return ok
}

func (p *literalParser) value(depth int) (any, error) {
	switch {
	case depth > maxNesting:
		return nil, p.want("less nesting")
	case p.take("True"):
		return true, nil
	case p.take("False"):
		return false, nil
	case p.take("'"), p.take("u'"):
		return p.text('\'')
	case p.take(`"`):
		return p.text('"')
	case p.take("("):
		return p.sequence(")", depth)
	case p.take("["):
		return p.sequence("]", depth)
	case p.take("{"):
		return p.dict(depth)
	}
	after := bytes.TrimLeft(p.rest, "0123456789")
	n, err := strconv.Atoi(string(p.rest[:len(p.rest)-len(after)]))
	if err != nil {
		return nil, p.want("a value")
	}
	p.rest = bytes.TrimPrefix(after, []byte("L")) // as Python 2 wrote them
	return n, nil
}

func (p *literalParser) text(quote byte) (any, error) {
	for i := 0; i < len(p.rest); i++ {
		switch p.rest[i] {
		case '\\':
			i++
		case quote:
			text := string(p.rest[:i])
			p.rest = p.rest[i+1:]
			return text, nil
		}
	}
	return nil, p.want("a closing quote")
}

// each calls item until the closing bracket.
func (p *literalParser) each(closing string, item func() error) error {
	for !p.take(closing) {
		if err := item(); err != nil {
			return err
		}
		if p.take(closing) {
			break
		}
		if !p.take(",") {
			return p.want("',' or '" + closing + "'")
		}
	}
	return nil
}

func (p *literalParser) sequence(closing string, depth int) (any, error) {
	items := []any{}
	err := p.each(closing, func() error {
		item, err := p.value(depth + 1)
		items = append(items, item)
		return err
	})
	return items, err
}

func (p *literalParser) dict(depth int) (any, error) {
	dict := map[string]any{}
	err := p.each("}", func() error {
		key, err := p.value(depth + 1)
		name, ok := key.(string)
		if err != nil || !ok || !p.take(":") {
			return p.want("a quoted key and ':'")
		}
		dict[name], err = p.value(depth + 1)
		return err
	})
	return dict, err
}
