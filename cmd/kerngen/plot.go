package main

import (
	"bytes"
	"fmt"
	"html"
	"math"

	"github.com/kerngen/kerngen/gen"
)

// The plot's frame, in pixels. The legend lies below it.
const (
	plotLeft, plotRight, plotTop, plotBottom = 70.0, 730.0, 50.0, 390.0
	legendTop, legendLine                    = 455, 20
)

// plotColours are Okabe and Ito's, which the colour-blind can tell apart.
var (
	plotColours = []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"}
	plotDashes  = []string{"none", "8 3", "2 3"}
)

type curve struct {
	name    string
	timings []gen.Timing
}

// A chart has bandwidth, on a linear axis from 0, over bytes, on a logarithmic one.
type chart struct {
	svg                   bytes.Buffer
	leastPower, mostPower float64 // of two
	step, top             float64 // in bytes a second
}

func (c *chart) x(bytes int64) float64 {
	return plotLeft + (plotRight-plotLeft)*(math.Log2(float64(max(bytes, 1)))-c.leastPower)/(c.mostPower-c.leastPower)
}

func (c *chart) y(bandwidth float64) float64 {
	return plotBottom - (plotBottom-plotTop)*bandwidth/c.top
}

func (c *chart) text(x, y float64, anchor, text string) {
	fmt.Fprintf(&c.svg, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`+"\n", x, y, anchor, html.EscapeString(text))
}

func (c *chart) line(x1, y1, x2, y2 float64, style string) {
	fmt.Fprintf(&c.svg, `<line x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f" %s/>`+"\n", x1, y1, x2, y2, style)
}

func newChart(report *gen.BenchReport) *chart {
	c, fastest := &chart{leastPower: 62, mostPower: 2}, report.CopyBandwidth
	for _, t := range report.Timings {
		power := math.Log2(float64(max(t.Bytes, 1)))
		c.leastPower, c.mostPower = min(c.leastPower, 2*math.Floor(power/2)), max(c.mostPower, 2*math.Floor(power/2)+2)
		fastest = max(fastest, bandwidth(t))
	}
	c.leastPower = min(c.leastPower, c.mostPower-2) // the axis has a length even with no timings
	c.step = math.Pow(10, math.Floor(math.Log10(fastest)))
	if fastest/c.step < 2 {
		c.step /= 5
	} else if fastest/c.step < 5 {
		c.step /= 2
	}
	c.top = c.step * (math.Floor(fastest/c.step) + 1)
	return c
}

func (c *chart) drawAxes() {
	const grid = `stroke="#ddd"`
	for power := int(c.leastPower); power <= int(c.mostPower); power += 2 {
		x := c.x(1 << power)
		c.line(x, plotTop, x, plotBottom, grid)
		c.text(x, plotBottom+18, "middle", fmt.Sprint(1<<(power%10), " ", []string{"B", "KiB", "MiB", "GiB", "TiB"}[power/10]))
	}
	for level := 0.0; level < c.top+c.step/2; level += c.step {
		c.line(plotLeft, c.y(level), plotRight, c.y(level), grid)
		c.text(plotLeft-8, c.y(level)+4, "end", fmt.Sprintf("%.6g", level/1e9))
	}
	c.text(plotLeft-8, plotTop-14, "end", "GB/s")
	c.text((plotLeft+plotRight)/2, plotBottom+40, "middle", "bytes read and written by a launch")
}

func (c *chart) drawCurve(nth int, curve curve) {
	colour := plotColours[nth%len(plotColours)]
	style := fmt.Sprintf(`fill="none" stroke="%s" stroke-width="2" stroke-dasharray="%s"`, colour, plotDashes[nth/len(plotColours)%len(plotDashes)])
	points := ""
	for _, t := range curve.timings {
		x, y := c.x(t.Bytes), c.y(bandwidth(t))
		points += fmt.Sprintf(" %.1f,%.1f", x, y)
		fmt.Fprintf(&c.svg, `<circle cx="%.1f" cy="%.1f" r="3" fill="%s"><title>%d items in %v</title></circle>`+"\n", x, y, colour, t.Items, brief(t.Time))
	}
	fmt.Fprintf(&c.svg, `<polyline points="%s" %s/>`+"\n", points[1:], style)
	y := float64(legendTop + nth*legendLine)
	c.line(plotLeft, y, plotLeft+30, y, style)
	c.text(plotLeft+38, y+4, "start", curve.name)
}

// plot draws a curve for each variant as SVG.
func plot(report *gen.BenchReport) []byte {
	var curves []curve
	for _, t := range report.Timings {
		if name := variantName(t.Kernel, t.Type, t.Sizes); curves == nil || curves[len(curves)-1].name != name {
			curves = append(curves, curve{name: name})
		}
		last := &curves[len(curves)-1]
		last.timings = append(last.timings, t)
	}
	c := newChart(report)
	fmt.Fprintf(&c.svg, `<svg xmlns="http://www.w3.org/2000/svg" width="770" height="%d" font-family="sans-serif" font-size="12">`+"\n"+
		`<rect width="100%%" height="100%%" fill="white"/>`+"\n", legendTop+legendLine*len(curves))
	c.text((plotLeft+plotRight)/2, 24, "middle", fmt.Sprintf("Bandwidth on %s (%s)", report.Device.Name, report.Device.ID))
	c.drawAxes()
	c.line(plotLeft, c.y(report.CopyBandwidth), plotRight, c.y(report.CopyBandwidth), `stroke="#555" stroke-dasharray="5 4"`)
	c.text(plotLeft+6, c.y(report.CopyBandwidth)-5, "start", fmt.Sprintf("a large copy: %.4g GB/s", report.CopyBandwidth/1e9))
	for nth, curve := range curves {
		c.drawCurve(nth, curve)
	}
	c.svg.WriteString("</svg>\n")
	return c.svg.Bytes()
}
