// Host does the tools' jobs through their Go packages, as a program that imports them would: with Go's usual collector,
// and freeing all that it has used. The benchmark times it.
//
//	host link ARGUMENTS...   as GNU ld takes them
//	host compile IN.mc OUT.o
//	host call OBJECT         links it into this process, and calls its main
//	host names ARCHIVE       lists the global symbols that its members define
package main

import (
	"bufio"
	"bytes"
	"debug/elf"
	"log"
	"os"

	"github.com/ebitengine/purego"

	"mc/lib/archive"
	"mc/lib/diag"
	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/lib/output"
	"mc/lib/respfile"
	"mc/lib/target"
	as "mc/mc-as/compile"
	"mc/mc-ld/inprocess"
	"mc/mc-ld/link"
	"mc/mc-ld/options"
	lower "mc/mc-lower/compile"
)

var jobs = map[string]func(args []string) error{"link": linkFiles, "compile": compile, "call": call, "names": names}

func main() {
	if len(os.Args) < 3 || jobs[os.Args[1]] == nil {
		log.Fatal("usage: host link|compile|call|names ARGUMENTS...")
	}
	if err := jobs[os.Args[1]](os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func linkFiles(args []string) error {
	args, _, err := respfile.Expand(args)
	if err != nil {
		return err
	}
	command, err := options.Parse(args)
	if err != nil {
		return err
	}
	command.Program, command.Stdout, command.Stderr = "host", os.Stdout, os.Stderr
	return link.Link(&command.Config)
}

func compile(args []string) error {
	text, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	lowered, err := lower.File(diag.NewSource(args[0], string(text)), lower.Options{Target: target.Host()})
	if err != nil {
		return err
	}
	object, err := as.Text(diag.NewSource("IR", string(bytes.Join(lowered.IR, nil))), as.Options{})
	if err != nil {
		return err
	}
	return output.Write(args[len(args)-1], object, 0o666)
}

func call(args []string) error {
	image, err := inprocess.Link(inprocess.Options{Inputs: []inprocess.Input{{Name: args[0]}}, CLibrary: true})
	if err != nil {
		return err
	}
	run, err := inprocess.Func[func() int32](image, "main")
	if err != nil {
		return err
	}
	run()
	var flush func(stream uintptr) int32
	purego.RegisterLibFunc(&flush, purego.RTLD_DEFAULT, "fflush")
	flush(0)
	return image.Close()
}

func names(args []string) error {
	file, err := mem.Open(args[0])
	if err != nil {
		return err
	}
	defer file.Close()
	parsed, err := archive.Parse(file.Data)
	if err != nil {
		return err
	}
	members, err := parsed.Members()
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	for _, member := range members {
		if err := listDefined(out, member.Data); err != nil {
			return err
		}
	}
	return out.Flush()
}

func listDefined(out *bufio.Writer, data []byte) error {
	var object elffile.File
	if err := object.Parse(data); err != nil {
		return err
	}
	symbols, names, err := object.SymbolTable(object.Find(elf.SHT_SYMTAB))
	for _, s := range symbols {
		if elf.ST_BIND(s.Info) != elf.STB_LOCAL && s.Shndx != uint16(elf.SHN_UNDEF) {
			_, _ = out.WriteString(mem.CString(names, s.Name) + "\n") // the writer remembers a failure
		}
	}
	return err
}
