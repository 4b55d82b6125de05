package lower

import "mc/mc-lower/source"

// fault is a reason to stop the program.
type fault uint8

const (
	divisionByZero fault = iota
	badShift
	badIndex
	failedAssertion
	faultCount
)

var faults = [faultCount]struct{ symbol, message string }{
	divisionByZero:  {".Ltrap.divide", "division by zero"},
	badShift:        {".Ltrap.shift", "shift count out of range"},
	badIndex:        {".Ltrap.index", "index out of range"},
	failedAssertion: {".Ltrap.assert", "assertion failed"},
}

// outOfLine puts a block, and those that emit adds, after the function's other code. No block may be open.
func (l *Lowerer) outOfLine(name label, emit func()) {
	l.text, l.cold = l.cold, l.text
	l.block(name)
	emit()
	l.text, l.cold = l.cold, l.text
	l.last = value{}
}

// require goes on if a condition holds, and else traps.
func (l *Lowerer) require(condition value, why fault, at source.Span) {
	l.guard(why, at, func(ok, failed label) { l.jumpIf(condition, ok, failed) })
}

// guard is require for a condition that test branches on.
func (l *Lowerer) guard(why fault, at source.Span, test func(ok, failed label)) {
	number := l.construct()
	ok, failed := label{"ok", number}, label{"trap", number}
	test(ok, failed)
	l.outOfLine(failed, func() { l.trap(why, at) })
	l.block(ok)
}

func (l *Lowerer) trap(why fault, at source.Span) {
	l.trapHelper.Use()
	l.faultUsed[why].Store(true)
	l.fileUsed[l.file.Index].Store(true)
	line, _ := l.file.Line(at.Pos)
	l.locate(at)
	l.start()
	l.put("call ")
	l.putValue(value{kind: symbol, name: l.trapHelper.Symbol})
	l.putArguments([]argument{
		{value{kind: numbered, name: fileSymbol, number: int64(l.file.Index)}, l.Uptr},
		{constant(int64(line)), l.U32},
		{value{kind: symbol, name: faults[why].symbol}, l.Uptr},
	}, -1)
	l.finish(value{})
	l.end("hlt")
}
