package report

import (
	"fmt"
	"html"
	"strings"

	"mc/tests/bench/measure"
)

// The chart's geometry, in pixels.
const (
	chartWidth = 760
	barsLeft   = 150
	unitWidth  = 80 // of a bar, for each multiple of the peer's speed
	maxSpeed   = 5  // a longer bar is cut, and ends in a point
	rowHeight  = 20
	barHeight  = 14
)

// The chart paints its own background, so it stays legible where the page and the reader's colour scheme differ.
const chartStyle = `<style>
.page { fill: #ffffff } text { font: 12px system-ui, sans-serif; fill: #1f2328 } .faint { fill: #59636e }
.head { font-weight: 600; font-size: 13px } .title { font-weight: 600; font-size: 16px }
line { stroke: #d1d9e0 } .level { stroke: #1f2328; stroke-dasharray: 3 2 } .ahead { fill: #0969da } .behind { fill: #bc4c00 }
@media (prefers-color-scheme: dark) {
  .page { fill: #0d1117 } text { fill: #f0f6fc } .faint { fill: #9198a1 }
  line { stroke: #3d444d } .level { stroke: #f0f6fc } .ahead { fill: #4493f8 } .behind { fill: #db6d28 }
}
</style>
`

// Chart draws a bar for the speed of each workload that has a peer.
func Chart(tables []Table) string {
	const title = "Speed, as a multiple of the fastest peer's"
	var body canvas
	body.text(16, 28, "title", "start", title)
	body.text(16, 47, "faint", "start", "Longer is faster. The dashed line is the peer.")
	y := 60
	for _, t := range tables {
		if t.Kind == measure.Versus && len(t.Rows) > 0 {
			y = body.table(t, y)
		}
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">`+
		"\n<title>%s</title>\n%s"+`<rect class="page" width="100%%" height="100%%" rx="6"/>`+"\n%s</svg>\n",
		chartWidth, y+12, title, chartStyle, &body)
}

type canvas struct{ strings.Builder }

// table draws one group below y, and returns where it ends.
func (c *canvas) table(t Table, y int) int {
	c.text(16, y+20, "head", "start", t.Title)
	c.text(chartWidth-16, y+20, "head", "end", fmt.Sprintf("geometric mean %.2f×", t.meanSpeed()))
	top := y + 30
	bottom := top + len(t.Rows)*rowHeight
	for speed := range maxSpeed + 1 {
		c.line(barsLeft+speed*unitWidth, top, bottom, "grid")
		c.text(barsLeft+speed*unitWidth, bottom+14, "faint", "middle", fmt.Sprintf("%d×", speed))
	}
	for i, r := range t.Rows {
		c.row(r, top+i*rowHeight+(rowHeight-barHeight)/2)
	}
	c.line(barsLeft+unitWidth, top, bottom, "level")
	return bottom + 18
}

func (c *canvas) row(r Row, y int) {
	class, point := "ahead", 0
	if r.Speed() < 1 {
		class = "behind"
	} else if r.Speed() > maxSpeed {
		point = barHeight / 2
	}
	length := int(min(r.Speed(), maxSpeed)*unitWidth + 0.5)
	fmt.Fprintf(c, `<path class="%s" d="M%d %dh%dl%d %dl%d %dh%dz"/>`+"\n", class, barsLeft, y, length, point, barHeight/2, -point, barHeight/2, -length)
	baseline := y + barHeight - 3
	c.text(barsLeft-8, baseline, "name", "end", r.Name)
	c.text(barsLeft+max(length+point, unitWidth)+6, baseline, "speed", "start", fmt.Sprintf("%.2f×", r.Speed()))
	peer := r.Fastest()
	c.text(chartWidth-16, baseline, "faint", "end", fmt.Sprintf("%s: %s", peer.Name, duration(peer.Time)))
}

func (c *canvas) text(x, y int, class, anchor, text string) {
	fmt.Fprintf(c, `<text x="%d" y="%d" class="%s" text-anchor="%s">%s</text>`+"\n", x, y, class, anchor, html.EscapeString(text))
}

func (c *canvas) line(x, top, bottom int, class string) {
	fmt.Fprintf(c, `<line x1="%d" x2="%[1]d" y1="%d" y2="%d" class="%s"/>`+"\n", x, top, bottom, class)
}
