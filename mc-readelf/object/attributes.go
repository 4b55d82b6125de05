package object

import (
	"debug/elf"
	"fmt"

	"mc/lib/elffile"
	"mc/mc-readelf/names"
)

// Vendor is one vendor's build attributes: how the code was compiled, and for what processor.
type Vendor struct {
	Name   string
	Scopes []Scope
}

// Scope is the attributes of the whole file, of some sections or of some symbols.
type Scope struct {
	Kind       string // "File", "Section" or "Symbol"
	Indexes    []uint64
	Attributes []Attribute
	Raw        []byte // in place of the attributes of a vendor that is not known
}

// Attribute is one tag with its value described.
type Attribute struct {
	Tag      uint64 `json:"tag"`
	Name     string `json:"name"`
	Value    string `json:"value"`
	IsString bool   `json:"-"`
}

// Attributes returns the build attributes.
func (f *File) Attributes() []Vendor {
	kinds := []elf.SectionType{elf.SHT_GNU_ATTRIBUTES}
	public := map[elf.Machine]string{elf.EM_ARM: "aeabi", elf.EM_RISCV: "riscv"}[f.Machine]
	if public != "" {
		kinds = append(kinds, elffile.SectionAttributes)
	}
	var vendors []Vendor
	for _, index := range f.SectionsOf(kinds...) {
		section := f.cursor(f.Contents(index), 0)
		damaged := section.more() && section.number(1) != 'A'
		for section.more() && !damaged {
			c := f.cursor(section.bytes(uint64(section.uint32())-4), 0)
			v := Vendor{Name: c.string()}
			for c.more() {
				kind := c.number(1)
				body := f.cursor(c.bytes(uint64(c.uint32())-5), 0)
				if damaged = damaged || c.short || kind < 1 || kind > 3; damaged {
					break
				}
				v.Scopes = append(v.Scopes, readScope(body, kind, v.Name, v.Name == public || v.Name == "gnu"))
				damaged = body.short
			}
			vendors, damaged = append(vendors, v), damaged || c.short
		}
		if damaged {
			f.warnf("the attributes in section %d (%s) are damaged", index, f.SectionName(index))
		}
	}
	return vendors
}

func readScope(c *cursor, kind uint64, vendor string, known bool) Scope {
	scope := Scope{Kind: [...]string{1: "File", "Section", "Symbol"}[kind]}
	for kind != 1 {
		index := c.uleb()
		if index == 0 {
			break
		}
		scope.Indexes = append(scope.Indexes, index)
	}
	if !known {
		scope.Raw = c.rest
		return scope
	}
	for c.more() {
		a := Attribute{Tag: c.uleb()}
		a.Name, a.IsString = c.file.AttributeTag(vendor, a.Tag)
		switch {
		case a.IsString:
			a.Value = c.string()
		case a.Tag == names.TagCompatibility && vendor != "riscv":
			a.Value = fmt.Sprintf("flag = %d, vendor = %s", c.uleb(), c.string())
		case a.Tag == names.TagAlsoCompatible && vendor == "aeabi":
			a.Value = c.file.AttributeValue(vendor, c.uleb(), c.uleb())
			c.string()
		default:
			a.Value = c.file.AttributeValue(vendor, a.Tag, c.uleb())
		}
		scope.Attributes = append(scope.Attributes, a)
	}
	return scope
}
