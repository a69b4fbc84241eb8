package cmd

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	formatVerb = regexp.MustCompile(`%(\[\d\])?[.\d]*[a-z]`)
	// A command starts a fix, or follows a colon, and runs to the next semicolon.
	namedCommand = regexp.MustCompile(`(?:^|: )(git decapod [^;]*)`)
	// The hooks' messages start like a command, some commands have a name or a flag filled in, and interview looks like a group.
	uncheckable = regexp.MustCompile(`^git decapod (on the server )?refuses|git decapod (setup |hook |todo edit 1 )?1|interview$`)
)

// wording returns the text of a string expression, with a 1 for whatever is filled in.
func wording(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.BinaryExpr:
		return wording(expr.X) + wording(expr.Y)
	case *ast.BasicLit:
		text, _ := strconv.Unquote(expr.Value)
		return formatVerb.ReplaceAllString(text, "1")
	case *ast.CallExpr:
		if method, ok := expr.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "Sprintf" {
			return wording(expr.Args[0])
		}
	}
	return "1"
}

// fixesIn returns the expressions that a piece of source gives, or may return, as a fix or a next step.
func fixesIn(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.CallExpr:
		if method, ok := node.Fun.(*ast.SelectorExpr); ok && slices.Contains([]string{"WithFix", "Manual", "Next"}, method.Sel.Name) {
			return node.Args[:min(1, len(node.Args))]
		}
	case *ast.KeyValueExpr:
		if key, ok := node.Key.(*ast.Ident); ok && key.Name == "Fix" {
			return []ast.Expr{node.Value}
		}
	case *ast.AssignStmt:
		return node.Rhs
	case *ast.ReturnStmt:
		return node.Results
	}
	return nil
}

func TestEveryCommandThatAFixNamesParses(t *testing.T) {
	t.Parallel()
	files, found := token.NewFileSet(), 0
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			for _, fix := range fixesIn(node) {
				for _, named := range namedCommand.FindAllStringSubmatch(wording(fix), -1) {
					if uncheckable.MatchString(named[1]) {
						continue
					}
					for _, args := range callsIn(t, named[1]) {
						found++
						if err := parses(args); err != nil {
							t.Errorf("%s: %q: %v", files.Position(fix.Pos()), named[1], err)
						}
					}
				}
			}
		}
		return nil
	})
	if err != nil || found < 100 {
		t.Errorf("found %d commands: %v", found, err)
	}
}
