package parse

import (
	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
)

// block parses statements in braces. After an error it goes on with the next statement.
func (p *Parser) block() *ast.Node {
	p.deeper()
	n := p.start(ast.Block)
	closing, first := int(p.expect(scan.LBrace).Value), len(p.pending)
	start := p.at
	for !p.attempt(func() {
		for p.at < closing {
			start = p.at
			p.statement()
		}
	}) {
		p.skipStatement(start, closing)
	}
	n.List = p.collect(first)
	if last := len(n.List) - 1; last >= 0 && yields(n.List[last]) {
		n.X, n.List = n.List[last], n.List[:last]
	}
	p.seek(closing + 1)
	p.depth--
	return p.finish(n)
}

// yields reports whether a statement can give the value of the block that it ends.
func yields(n *ast.Node) bool {
	return n.Is(ast.Bare) || n.Op == ast.If && n.Z != nil || n.Op == ast.Match || n.Op == ast.Block || n.Op == ast.Loop
}

// skipStatement moves past the statement or declaration that starts at a token and has an error at the current one.
func (p *Parser) skipStatement(start, limit int) {
	failed, open := p.at, 0
	for p.seek(start); p.at < limit; {
		switch t := p.next(); t.Kind {
		case scan.LParen, scan.LBracket:
			open++
		case scan.RParen, scan.RBracket:
			open--
		case scan.LBrace:
			p.seek(int(t.Value) + 1)
			if p.at > failed && p.tok.Kind != scan.Else && p.tok.Kind != scan.Comma && p.tok.Kind != scan.RParen {
				return
			}
		case scan.Semi:
			inFor := open > 0 && p.kindAt(start) == scan.For
			if p.at > failed && !inFor && p.tok.Kind != scan.Else && p.kindAt(p.at+1) != scan.RBracket {
				return
			}
		case scan.LineEnd, scan.EnterFile, scan.LeaveFile:
			if p.at > failed {
				return
			}
		}
	}
}

// statement pushes the nodes of one statement: none if it is empty, and one for each variable that it declares.
func (p *Parser) statement() {
	switch p.tok.Kind {
	case scan.Semi:
		p.next()
	case scan.LBrace:
		p.push(p.block())
	case scan.If:
		p.push(p.ifElse((*Parser).substatement))
	case scan.Match:
		p.push(p.match())
	case scan.Loop, scan.While, scan.For:
		p.push(p.loop())
	case scan.Let:
		p.push(p.let())
	case scan.Define, scan.Embed, scan.Section, scan.Opcode, scan.Struct, scan.Enum, scan.Static, scan.Extern, scan.Const:
		p.fail(p.tok.Span(), "%s belongs outside functions", p.tok.Kind)
	default:
		if p.atDeclaration() {
			p.variables()
			return
		}
		p.refuseStatementOfC()
		n := p.simpleStatement()
		if p.tok.Kind == scan.RBrace && n.Op != ast.Assign || p.tok.Kind == scan.Else {
			n.Flags |= ast.Bare
		} else {
			p.expect(scan.Semi)
		}
		p.push(n)
	}
}

// refuseStatementOfC explains two statements that the language lacks. Their words can be the names of variables.
func (p *Parser) refuseStatementOfC() {
	if p.tok.Kind != scan.Ident {
		return
	}
	switch word := p.stream.Names.Text(scan.Name(p.tok.Value)); {
	case word == "do" && p.kindAt(p.at+1) == scan.LBrace:
		p.fail(p.tok.Span(), "there is no do; use loop, with a break")
	case word == "switch" && p.kindAt(p.at+1) == scan.LParen:
		p.fail(p.tok.Span(), "there is no switch; use match")
	}
}

// substatement parses the body of an if or a loop, which has a scope of its own.
func (p *Parser) substatement() *ast.Node {
	p.deeper()
	at, first := p.tok.Span(), len(p.pending)
	p.statement()
	p.depth--
	list := p.collect(first)
	if len(list) == 1 && list[0].Op != ast.Declare && list[0].Op != ast.Let && (yields(list[0]) || list[0].Op == ast.If) {
		return list[0]
	}
	n := p.arena.New(ast.Block, at)
	n.List = list
	return p.finish(n)
}

// simpleStatement parses an assignment or an expression.
func (p *Parser) simpleStatement() *ast.Node {
	n := p.start(ast.Assign)
	op := p.tok
	if p.accept(scan.Inc) || p.accept(scan.Dec) {
		n.X = p.unary()
	} else {
		n.X = p.expr()
		if op = p.tok; op.Kind < scan.Assign || op.Kind > scan.Dec {
			return n.X
		}
		p.next()
	}
	switch op.Kind {
	case scan.Assign:
		n.Tok, n.Y = scan.Assign, p.expr()
	case scan.OpAssign:
		n.Tok, n.Y = scan.Kind(op.Value), p.expr()
	default:
		n.Tok, n.Y = scan.Plus+op.Kind-scan.Inc, p.arena.New(ast.Literal, op.Span())
		n.Y.Tok, n.Y.Value = scan.Int, 1
	}
	return p.finish(n)
}

// variables parses "T a = 1, b[2];".
func (p *Parser) variables() {
	for typ := p.typ(); ; typ = p.arena.Clone(typ) {
		p.refusePointer()
		n := p.named(ast.Declare)
		n.Y = typ
		var raw bool
		if n.Z, raw = p.arraySuffix(); raw {
			n.Flags = ast.RawArray
		}
		if p.accept(scan.Assign) {
			n.X = p.initialiser(raw)
		}
		p.push(n)
		if !p.accept(scan.Comma) {
			break
		}
	}
	p.expect(scan.Semi)
}

func (p *Parser) refusePointer() {
	if p.tok.Kind == scan.Star {
		p.fail(p.tok.Span(), "there are no pointer types: use uptr for an address, or &T for a reference")
	}
}

// arraySuffix parses the "[N]" or "[]" that may follow a declared name.
func (p *Parser) arraySuffix() (length *ast.Node, present bool) {
	if !p.accept(scan.LBracket) {
		return nil, false
	}
	if p.tok.Kind != scan.RBracket {
		length = p.expr()
	}
	p.expect(scan.RBracket)
	return length, true
}

func (p *Parser) let() *ast.Node {
	n := p.start(ast.Let)
	p.next()
	n.X = p.pattern()
	p.expect(scan.Assign)
	n.Y = p.expr()
	if p.accept(scan.Else) {
		n.Z = p.block()
	}
	p.finish(n)
	p.expect(scan.Semi)
	return n
}

// condition parses an expression in parentheses.
func (p *Parser) condition() *ast.Node {
	p.expect(scan.LParen)
	n := p.expr()
	if p.tok.Kind == scan.Assign {
		p.fail(p.tok.Span(), "an assignment is a statement; to compare, use '=='")
	}
	p.expect(scan.RParen)
	return n
}

func (p *Parser) ifElse(branch func(*Parser) *ast.Node) *ast.Node {
	n := p.start(ast.If)
	p.next()
	n.X, n.Y = p.condition(), branch(p)
	if p.accept(scan.Else) {
		n.Z = branch(p)
	}
	return p.finish(n)
}

// loop parses loop, while and for. A for with a first clause becomes a block of that clause and the loop.
func (p *Parser) loop() *ast.Node {
	n, first := p.start(ast.Loop), len(p.pending)
	switch p.next().Kind {
	case scan.While:
		n.X = p.condition()
	case scan.For:
		p.expect(scan.LParen)
		switch {
		case p.tok.Kind == scan.Let:
			p.push(p.let())
		case p.atDeclaration():
			p.variables()
		default:
			p.push(p.clause(scan.Semi))
		}
		if p.tok.Kind != scan.Semi {
			n.X = p.expr()
		}
		p.expect(scan.Semi)
		n.Y = p.clause(scan.RParen)
	}
	n.Z = p.substatement()
	p.finish(n)
	if len(p.pending) == first {
		return n
	}
	outer := p.arena.New(ast.Block, n.Span)
	outer.List, outer.X = p.collect(first), n
	return outer
}

// clause parses the simple statements of one part of a for.
func (p *Parser) clause(closing scan.Kind) *ast.Node {
	n := p.start(ast.Block)
	n.List = p.list(closing, (*Parser).simpleStatement)
	return p.finish(n)
}

func (p *Parser) jump() *ast.Node {
	n := p.start(ast.Return)
	keyword := p.next().Kind
	if keyword == scan.Return {
		switch p.tok.Kind {
		case scan.Semi, scan.RBrace, scan.Comma, scan.RParen, scan.Else:
		default:
			n.X = p.expr()
		}
		return p.finish(n)
	}
	n.Op, n.Value = ast.Continue, 1
	if p.tok.Kind == scan.Int {
		n.Value = p.stream.Numbers[p.next().Value]
	}
	if keyword == scan.Break {
		n.Op = ast.Break
		if p.accept(scan.Arrow) {
			n.X = p.expr()
		}
	}
	return p.finish(n)
}

func (p *Parser) match() *ast.Node {
	p.deeper()
	n, first := p.start(ast.Match), len(p.pending)
	p.next()
	n.X = p.condition()
	p.finish(n) // an error underlines the head alone
	p.expect(scan.LBrace)
	for !p.accept(scan.RBrace) {
		p.push(p.arm())
	}
	n.List = p.collect(first)
	p.depth--
	return n
}

func (p *Parser) arm() *ast.Node {
	n := p.start(ast.Arm)
	n.X = p.pattern()
	if p.accept(scan.If) {
		n.Y = p.expr()
	}
	p.expect(scan.Arrow)
	switch p.tok.Kind {
	case scan.LBrace:
		n.Z = p.block()
	case scan.Loop, scan.While, scan.For:
		n.Z = p.loop()
	default:
		n.Z = p.simpleStatement()
	}
	isClosed := p.kindAt(p.at-1) == scan.RBrace || p.kindAt(p.at-1) == scan.Semi
	if !p.accept(scan.Comma) && !p.accept(scan.Semi) && p.tok.Kind != scan.RBrace && !isClosed {
		p.expected("',' or '}'")
	}
	return n
}
