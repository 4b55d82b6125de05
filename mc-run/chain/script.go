package chain

import "strings"

// Script returns a shell script that does what Run does. Then, unless last is nil, it runs that command with the
// script's own arguments added.
func (p *Plan) Script(last []string) string {
	var steps []string
	for _, pipeline := range p.pipelines {
		var input string // a file stands in for each pipe, since the shell would overlook a failure before one
		for _, s := range pipeline {
			line := s.String() + input
			if s.passes != "" {
				file := quote(scratch + "/" + s.passes)
				line, input = line+" >"+file, " <"+file
			}
			steps = append(steps, line)
		}
	}
	if p.combine != nil {
		steps = append(steps, p.combine.String())
	}
	lines := []string{"#!/bin/sh", "set -e"}
	if len(steps) > 0 {
		lines = append(lines, `tmp=$(mktemp -d)`, `trap 'rm -rf "$tmp"' EXIT`)
		lines = append(lines, `trap 'exit 129' HUP; trap 'exit 130' INT; trap 'exit 143' TERM`) // or dash would skip that
	}
	if p.folder != "" {
		lines = append(lines, command{"mkdir", "-p", p.folder}.String())
	}
	if p.dir != "" && p.dir != "." {
		steps = []string{"(\n\tCDPATH= cd -P " + quote(Operand(p.dir)) + "\n\t" + strings.Join(steps, "\n\t") + "\n)"}
	}
	lines = append(lines, steps...)
	if p.draft != "" {
		lines = append(lines, command{"mv", "-f", p.draft, Operand(p.Product)}.String())
	}
	if p.streamed() {
		lines = append(lines, command{"chmod", "+x", p.Product}.String())
	}
	if last != nil {
		lines = append(lines, command(last).String()+` "$@"`)
	}
	return strings.Join(lines, "\n") + "\n"
}

func (c command) String() string {
	words := make([]string, len(c))
	for i, word := range c {
		words[i] = quote(word)
	}
	if strings.Contains(c[0], "=") && words[0] == c[0] { // which would assign
		words[0] = "'" + c[0] + "'"
	}
	return strings.Join(words, " ")
}

// quote spells a word for the shell.
func quote(word string) string {
	if word == "" {
		return "''"
	}
	isSpecial := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && !strings.ContainsRune("0123456789_-+=.,:/@%", r)
	}
	pieces := strings.Split(word, scratch)
	for i, piece := range pieces {
		if strings.ContainsFunc(piece, isSpecial) {
			pieces[i] = "'" + strings.ReplaceAll(piece, "'", `'\''`) + "'"
		}
	}
	return strings.Join(pieces, `"$tmp"`)
}
