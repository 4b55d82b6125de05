package report

import (
	"fmt"
	"slices"
	"strings"

	"mc/tests/bench/measure"
)

// Markdown returns the setting as a list, and then each table under its title.
func Markdown(tables []Table, setting []string) string {
	var text strings.Builder
	for _, line := range setting {
		text.WriteString("- " + line + "\n")
	}
	for _, t := range tables {
		header, cells := t.columns()
		fmt.Fprintf(&text, "\n## %s\n\n| Workload | Input | %s |\n|---|---|%s\n", t.Title, strings.Join(header, " | "), strings.Repeat("--:|", len(header)))
		for _, r := range t.Rows {
			fmt.Fprintf(&text, "| `%s` | %s | %s |\n", r.Name, r.About, strings.Join(cells(r), " | "))
		}
		if summary := t.Summary(); summary != "" {
			text.WriteString("\n" + summary + "\n")
		}
		if t.Failed != nil {
			text.WriteString("\nFailed, and not counted: " + strings.Join(t.Failed, ", ") + ".\n")
		}
	}
	return text.String()
}

// columns returns the headings that suit the table's kind, and what fills them.
func (t Table) columns() ([]string, func(Row) []string) {
	switch t.Kind {
	case measure.Alone:
		return []string{"Time", "Result"}, func(r Row) []string { return []string{cost(r.Figures[0]), r.Note} }
	case measure.Growth:
		return []string{"At n", "At 10n", "Time", "Memory"}, func(r Row) []string {
			slower, larger := r.Growth()
			return []string{cost(r.Figures[0]), cost(r.Figures[1]), growth(slower), growth(larger)}
		}
	}
	var names []string
	for _, r := range t.Rows {
		for _, figure := range r.Figures {
			if !slices.Contains(names, figure.Name) {
				names = append(names, figure.Name)
			}
		}
	}
	return slices.Concat(names, []string{"Speed", "Memory"}), func(r Row) []string {
		cells := make([]string, len(names))
		for _, figure := range r.Figures {
			cells[slices.Index(names, figure.Name)] = cost(figure)
		}
		return append(cells, fmt.Sprintf("**%.2fx**", r.Speed()), fmt.Sprintf("%.2fx", r.Memory()))
	}
}

func cost(figure measure.Figure) string {
	return strings.TrimSuffix(duration(figure.Time)+", "+size(figure.Peak), ", ")
}
