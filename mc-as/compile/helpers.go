package compile

import (
	"mc/lib/diag"
	"mc/lib/ir"
)

// divideLongs divides unsigned 64-bit integers on the 32-bit targets. An object that needs it carries it.
const divideLongs = "__mc_udiv64"

// A reciprocal that is made too small by 2^-48, more than all the rounding errors, gives a quotient that is a little
// too small. A second step on what remains leaves it short by at most 1.
const divideLongsIR = `
hidden comdat noinline function l $` + divideLongs + `(l %x, l %y) {
@start
	%both =l or %x, %y
	%high =l shr %both, 32
	jnz %high, @wide, @narrow
@narrow
	%small =w udiv %x, %y
	%q =l extuw %small
	ret %q
@wide
	%divisor =d ultof %y
	%inverse =d div d_0.9999999999999964, %divisor
	%f =d ultof %x
	%f =d mul %f, %inverse
	%q =l dtoui %f
	%taken =l mul %q, %y
	%x =l sub %x, %taken
	%f =d ultof %x
	%f =d mul %f, %inverse
	%small =w dtosi %f
	%more =l extuw %small
	%taken =l mul %more, %y
	%x =l sub %x, %taken
	%last =l cugel %x, %y
	%more =l add %more, %last
	%q =l add %q, %more
	ret %q
}`

// addHelpers adds the functions that generated code may call. They are compiled only if it does.
func (c *compiler) addHelpers() error {
	if c.file.Target.Arch.PtrSize() == 8 {
		return nil
	}
	helpers, err := ir.Parse(diag.NewSource("<helpers>", divideLongsIR))
	if err != nil {
		return err
	}
	if n, taken := c.numbers[divideLongs]; taken {
		c.fail(c.all[n].Decl, "has a name that the compiler needs")
	}
	for _, d := range c.module.Data {
		if d.Name == divideLongs {
			c.fail(&d.Decl, "has a name that the compiler needs")
		}
	}
	c.add(&helpers.Funcs[0].Decl, true)
	c.funcs = append(c.funcs, function{Func: helpers.Funcs[0], isHelper: true})
	return c.err
}
