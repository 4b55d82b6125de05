package report

import (
	"encoding/xml"
	"strings"
	"testing"
	"time"

	"mc/tests/bench/measure"
)

func figure(name string, ms time.Duration) measure.Figure {
	return measure.Figure{Name: name, Time: ms * time.Millisecond, Peak: 1 << 20}
}

func table(kind measure.Kind, figures ...[]measure.Figure) Table {
	t := Table{Group: &measure.Group{Title: "This & that", Kind: kind}}
	for i, row := range figures {
		t.Rows = append(t.Rows, Row{measure.Workload{Name: string(rune('a' + i)), Group: t.Group}, measure.Result{Figures: row}})
	}
	return t
}

var tables = []Table{
	table(measure.Versus,
		[]measure.Figure{figure("mc", 100), figure("mold", 800), figure("lld", 900)},
		[]measure.Figure{figure("mc", 200), figure("lld", 100)}),
	table(measure.Growth,
		[]measure.Figure{figure("n", 10), figure("10n", 120)},
		[]measure.Figure{figure("n", 10), figure("10n", 121)}),
}

func TestMarkdown(t *testing.T) {
	text := Markdown(tables, nil)
	for _, want := range []string{
		"| `b` |  | 200 ms, 1 MiB |  | 100 ms, 1 MiB | **0.50x** | 1.00x |",
		"2.00x the fastest peer in the geometric mean, and 0.50x at worst (b)",
		"Above 12x in time or memory: b.",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

func TestChartHasABarForEachRace(t *testing.T) {
	var svg struct {
		Bars []struct {
			Class string `xml:"class,attr"`
		} `xml:"path"`
	}
	if err := xml.Unmarshal([]byte(Chart(tables)), &svg); err != nil {
		t.Fatal(err)
	}
	if len(svg.Bars) != 2 || svg.Bars[0].Class != "ahead" || svg.Bars[1].Class != "behind" {
		t.Errorf("bars are %v, want one ahead and one behind", svg.Bars)
	}
}
