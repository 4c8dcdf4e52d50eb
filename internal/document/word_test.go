package document

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	"holdfast/internal/testkit"

	"pgregory.net/rapid"
)

var blankWordFile = sync.OnceValue(func() []byte {
	content, _ := ToWord(FromText(""))
	return content
})

// wordFile makes a docx file around some markup.
func wordFile(tb testing.TB, body string) []byte {
	tb.Helper()
	file, _ := openArchive(blankWordFile(), Word)
	content, err := pack(file.File, map[string]string{
		"word/document.xml": `<w:document xmlns:w="` + wordNamespace + `"><w:body>` + body + `</w:body></w:document>`,
	})
	if err != nil {
		tb.Fatal(err)
	}
	return content
}

type failer interface{ Fatalf(string, ...any) }

// annotated comments on a file, and reads the copy once encoding/xml has found each of its parts well formed.
func annotated(t failer, content []byte, doc *Document, remarks ...Remark) *Document {
	copied, err := Annotate(content, doc, remarks)
	if err != nil {
		t.Fatalf("%v", err)
	}
	file, _ := openArchive(copied, Word)
	for _, name := range []string{"word/document.xml", "word/comments.xml", "[Content_Types].xml", linksPart("word/document.xml")} {
		part, err := file.read(name)
		for decoder := xml.NewDecoder(strings.NewReader(part)); err == nil; {
			_, err = decoder.Token()
		}
		if !errors.Is(err, io.EOF) || part == "" {
			t.Fatalf("%s: %v", name, err)
		}
	}
	again, err := Read("copy.docx", copied, Options{})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return again
}

func comments(doc *Document) []Block {
	return slices.DeleteFunc(slices.Clone(doc.Blocks), func(b Block) bool { return b.Kind != Comment })
}

func TestCommentLandsOnItsWords(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.SampledFrom([]string{"£4.2m", "R&D", "<b>", "cost", "é", `"x"`}), 1, 8).Draw(t, "words")
		picked := rapid.IntRange(0, len(words)-1).Draw(t, "picked")
		content, _ := ToWord(FromText("# Costs\n\n" + strings.Join(words, " ")))
		doc, _ := Read("a.docx", content, Options{})
		start := doc.Blocks[1].Start + len(strings.Join(append(slices.Clone(words[:picked]), ""), " "))
		span := Span{start, start + len(words[picked])}

		again := annotated(t, content, doc, Remark{span, "</w:t> & wrong"})
		if got := comments(again); again.Body() != doc.Body() || len(got) != 1 || got[0].Anchor != span || got[0].Text != "</w:t> & wrong" {
			t.Fatalf("for %v got %+v in %q", span, got, again.Text)
		}
	})
}

func TestAnnotatingKeepsRealFilesWhole(t *testing.T) {
	for _, name := range []string{
		"IllustrativeCases", "delins", "Bug54849", "table_footnotes", "word_tables", "docx_comments", "textbox", "docx_rich_cells",
	} {
		content := readPublic(t, name+".docx")
		doc, _ := Read("a.docx", content, Options{})
		remarks := []Remark{{Text: "on the whole"}}
		for _, passage := range doc.Passages() {
			remarks = append(remarks, Remark{passage.Span, "finding"})
		}
		again := annotated(t, content, doc, remarks...)
		if got, want := len(comments(again)), len(comments(doc))+len(remarks); again.Body() != doc.Body() || got != want {
			t.Errorf("%s: %d comments, want %d; same body: %t", name, got, want, again.Body() == doc.Body())
		}
	}
}
