package inprocess_test

import (
	"fmt"
	"log"
	"strings"
	"testing"

	"mc/lib/diag"
	"mc/mc-as/compile"
	"mc/mc-ld/inprocess"
	"mc/tests/toolchain"
)

func Example() {
	const text = `
export function l $factorial(l %n) {
@start
	jnz %n, @more, @one
@more
	%less =l sub %n, 1
	%rest =l call $factorial(l %less)
	%product =l mul %n, %rest
	ret %product
@one
	ret 1
}`
	object, err := compile.Text(diag.NewSource("factorial.ir", text), compile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	image, err := inprocess.Link(inprocess.Options{Inputs: []inprocess.Input{{Name: "factorial.o", Data: object}}})
	if err != nil {
		log.Fatal(err)
	}
	defer image.Close()
	factorial, err := inprocess.Func[func(int64) int64](image, "factorial")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(factorial(20))
	// Output: 2432902008176640000
}

func TestGuideShowsTheExample(t *testing.T) {
	words := func(path string) string {
		text := toolchain.Read(t, path)
		return strings.Join(strings.Fields(string(text)), " ")
	}
	_, shown, _ := strings.Cut(words("../../docs/in-process.md"), "```go ")
	if shown, _, _ = strings.Cut(shown, "```"); shown == "" || !strings.Contains(words("example_test.go"), shown) {
		t.Errorf("the guide shows:\n%s", shown)
	}
}
