package symbols

import (
	"debug/macho"
	"encoding/binary"
	"errors"

	"mc/lib/mem"
)

func machOOrder(data []byte) binary.ByteOrder {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(data) >= 4 && order.Uint32(data)&^1 == macho.Magic32&^1 { // Magic64 differs in its last bit
			return order
		}
	}
	return nil
}

// IsMachO reports whether data starts as a Mach-O object does.
func IsMachO(data []byte) bool { return machOOrder(data) != nil }

var errMachO = errors.New("its Mach-O load commands or symbols are damaged")

// fromMachO walks the load commands itself: macho.NewFile would copy every name and read every relocation.
func fromMachO(data []byte) ([]string, error) {
	order := machOOrder(data)
	var header macho.FileHeader
	at, err := binary.Decode(data, order, &header)
	if err != nil {
		return nil, errMachO
	}
	symbolSize := binary.Size(macho.Nlist32{})
	if header.Magic == macho.Magic64 {
		at, symbolSize = at+4, binary.Size(macho.Nlist64{})
	}
	for range header.Ncmd {
		if at+8 > len(data) || order.Uint32(data[at+4:]) < 8 {
			return nil, errMachO
		}
		if macho.LoadCmd(order.Uint32(data[at:])) == macho.LoadCmdSymtab {
			var table macho.SymtabCmd
			if _, err := binary.Decode(data[at:], order, &table); err != nil {
				return nil, errMachO
			}
			return machOSymbols(data, order, table, symbolSize)
		}
		at += int(order.Uint32(data[at+4:]))
	}
	return nil, nil
}

func machOSymbols(data []byte, order binary.ByteOrder, table macho.SymtabCmd, size int) ([]string, error) {
	const debugging, kind, external = 0xe0, 0x0e, 0x01 // the fields of n_type
	if int(table.Symoff)+int(table.Nsyms)*size > len(data) || int(table.Stroff)+int(table.Strsize) > len(data) {
		return nil, errMachO
	}
	strtab := data[table.Stroff:][:table.Strsize]
	found := newNames(data, int(table.Nsyms))
	for i := range int(table.Nsyms) {
		s := data[int(table.Symoff)+i*size:][:size]
		// A common symbol is an undefined one with its size as its value.
		isCommon := order.Uint32(s[8:])|order.Uint32(s[size-4:]) != 0
		if s[4]&(debugging|external) == external && (s[4]&kind != 0 || isCommon) {
			if err := found.add(mem.CString(strtab, order.Uint32(s))); err != nil {
				return nil, err
			}
		}
	}
	return found.list, nil
}
