package source

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
)

// No source holds a zero byte, so those can frame a mark.
var mark = regexp.MustCompile("\x00(\\d+):([^\x00]*)\x00")

// A marker instruments the templates of one file.
type marker struct {
	path     string
	lineEnds []int
}

func newMarker(path, text string) *marker {
	m := &marker{path: path}
	for i := range len(text) {
		if text[i] == '\n' {
			m.lineEnds = append(m.lineEnds, i)
		}
	}
	return m
}

func (m *marker) lineOf(node parse.Node) int {
	before, _ := slices.BinarySearch(m.lineEnds, int(node.Position()))
	return before + 1
}

func (m *marker) mark(line int) string { return fmt.Sprintf("\x00%d:%s\x00", line, m.path) }

func (m *marker) markBefore(node parse.Node) parse.Node {
	return &parse.TextNode{NodeType: parse.NodeText, Text: []byte(m.mark(m.lineOf(node)))}
}

// instrument marks each line of text with its place, prints values as C, and counts how deep calls go.
func (m *marker) instrument(list *parse.ListNode, depth int) {
	if list == nil {
		return
	}
	var nodes []parse.Node
	if len(list.Nodes) == 0 { // so that an empty loop, too, counts toward the limit
		nodes = append(nodes, m.markBefore(list))
	}
	for _, node := range list.Nodes {
		nodes = append(nodes, m.markBefore(node))
		var branch *parse.BranchNode
		switch node := node.(type) {
		case *parse.TextNode:
			pieces, line := strings.Split(string(node.Text), "\n"), m.lineOf(node)
			for i := 1; i < len(pieces); i++ {
				pieces[i] = m.mark(line+i) + pieces[i]
			}
			node.Text = []byte(strings.Join(pieces, "\n"))
		case *parse.ActionNode:
			if pipe := node.Pipe; len(pipe.Decl) == 0 {
				isField := len(pipe.Cmds) == 1 && len(pipe.Cmds[0].Args) == 1 && strings.Contains(pipe.String(), ".Consts.")
				pipe.Cmds = append(pipe.Cmds, command(node.Pos, printFunc, &parse.BoolNode{NodeType: parse.NodeBool, Pos: node.Pos, True: isField}))
			}
		case *parse.TemplateNode:
			nodes = append(nodes, nest(node.Pos, depth), node, nest(node.Pos, -depth))
			continue
		case *parse.IfNode:
			branch = &node.BranchNode
		case *parse.RangeNode:
			branch = &node.BranchNode
		case *parse.WithNode:
			branch = &node.BranchNode
		}
		if nodes = append(nodes, node); branch != nil {
			m.instrument(branch.List, depth+1)
			m.instrument(branch.ElseList, depth+1)
		}
	}
	list.Nodes = nodes
}

func command(pos parse.Pos, function string, arg parse.Node) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: pos, Args: []parse.Node{parse.NewIdentifier(function).SetPos(pos), arg}}
}

func nest(pos parse.Pos, levels int) parse.Node {
	number := &parse.NumberNode{NodeType: parse.NodeNumber, Pos: pos, IsInt: true, Int64: int64(levels), Text: strconv.Itoa(levels)}
	return &parse.ActionNode{NodeType: parse.NodeAction, Pos: pos, Pipe: &parse.PipeNode{
		NodeType: parse.NodePipe, Pos: pos, Cmds: []*parse.CommandNode{command(pos, nestFunc, number)},
	}}
}

// placedLines takes the marks out of a template's output. A line belongs where its first text was written.
func placedLines(path, output string) []ctext.Line {
	lines, place := ctext.Split("", output), ctext.Line{File: path, Number: 1}
	for i, line := range lines {
		next := 0
		for _, at := range mark.FindAllStringSubmatchIndex(line.Text, -1) {
			if strings.TrimSpace(line.Text[next:at[0]]) != "" {
				break
			}
			place.Number, _ = strconv.Atoi(line.Text[at[2]:at[3]])
			place.File, next = line.Text[at[4]:at[5]], at[1]
		}
		place.Text = mark.ReplaceAllString(line.Text, "")
		lines[i] = place
	}
	return lines
}
