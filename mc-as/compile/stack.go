package compile

import (
	"slices"

	"mc/lib/ir"
	"mc/lib/stackinfo"
	"mc/mc-as/object"
)

// addStackRecords records each function's frame and calls, for mc-ld --stack-usage.
func (c *compiler) addStackRecords() {
	sections := map[*object.Group]*object.Section{}
	kind := stackinfo.RelocType(c.file.Target.Arch)
	for _, f := range c.emitted {
		s := sections[f.section.Group]
		if s == nil {
			s = c.addSection(&object.Section{
				Name: stackinfo.SectionName, Type: stackinfo.SectionType, Flags: stackinfo.SectionFlags,
				Align: stackinfo.SectionAlign, Group: f.section.Group,
			})
			sections[s.Group] = s
		}
		record, callees := stackinfo.Record{Frame: uint64(f.code.Stack), Doubts: f.code.Uncertain}, f.code.Callees
		if f.HasStack {
			record.Frame, record.Doubts = record.Frame+uint64(f.Stack), record.Doubts&^stackinfo.HasRawCode
			callees = append(callees, c.rawCallees(f)...)
		}
		slices.Sort(callees)
		callees = slices.Compact(callees)
		record.Callees = len(callees)
		s.Data = stackinfo.Append(s.Data, &record)
		c.addReloc(s, object.Reloc{Offset: int64(record.At), Type: kind, Symbol: c.anchor(f.section), Addend: f.offset})
		for i, callee := range callees {
			c.addReloc(s, object.Reloc{Offset: int64(record.CalleeAt(i)), Type: kind, Symbol: c.entry(callee)})
		}
	}
}

// rawCallees returns the symbols that a function's raw code branches to.
func (c *compiler) rawCallees(f *function) (callees []int32) {
	for _, block := range f.Blocks {
		for _, in := range block.Instrs {
			if in.Op != ir.Raw || in.Count == 0 {
				continue
			}
			reloc := f.Relocs[in.First]
			number, _ := f.Number(in.Operands[0])
			if _, isBranch, _ := c.set.RawReloc(reloc.Kind, number, int(in.Type.Size())); isBranch {
				callees = append(callees, c.numbers[reloc.Symbol])
			}
		}
	}
	return callees
}
