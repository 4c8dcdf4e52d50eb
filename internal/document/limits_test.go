package document

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"holdfast/internal/record"
)

// declaring makes an archive whose parts claim a size, as a zip bomb's do.
func declaring(t *testing.T, parts int, size uint64) []byte {
	t.Helper()
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for i := range parts {
		if _, err := archive.CreateRaw(&zip.FileHeader{Name: fmt.Sprint(i), Method: zip.Deflate, UncompressedSize64: size}); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return content.Bytes()
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for _, c := range []struct {
		name    string
		content []byte
		want    string
	}{
		{"a.docx", declaring(t, 1, 1<<30), "limit of 256 MiB"},
		{"a.xlsx", declaring(t, 3, 100<<20), "limit of 256 MiB"},
		{"a.docx", declaring(t, 2, 1<<63), "limit of 256 MiB"},
		{"a.docx", declaring(t, maxParts+1, 0), "the limit is 10000"},
		{"a.docx", declaring(t, 1, 0), "no Office file"},
		{"a.docx", wordFile(t, "<w:p/>")[:200], "not a whole docx file"},
		{"a.docx", wordFile(t, strings.Repeat("<w:tbl><w:tr><w:tc>", 5000)), "nested too deeply"},
		{"a.docx", []byte("\xd0\xcf\x11\xe0"), "password"},
		{"a.xlsx", wordFile(t, "<w:p/>"), "a.xlsx"},
		{"a.doc", nil, "save it as .docx"},
		{"a.txt", []byte("caf\xe9"), "not UTF-8"},
		{"a.json", []byte("{\n\"a\": }"), "a.json:2"},
	} {
		if _, err := Read(c.name, c.content, Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestRaggedTableCannotFillMemory(t *testing.T) {
	const side = 20_000
	doc := FromText(strings.Repeat("|a", side) + "|\n" + strings.Repeat("|b|\n", side))
	if table := doc.Tables[0]; len(table.Rows)*len(table.Rows[0]) > 2*maxPadding || doc.Unseen() != 1 {
		t.Errorf("%d columns, unread %v", len(table.Rows[0]), doc.Unread)
	}
}

func TestPDFTextIsCachedByContent(t *testing.T) {
	content, cache := readPublic(t, "SPARSE-2024-INV-1234_borderless_table.pdf"), &record.Memory{}
	first, err := Read("first.pdf", content, Options{Cache: cache})
	if err != nil {
		t.Fatal(err)
	}
	// Bytes that PDFium would refuse can only be read from the cache.
	kept, _ := cache.Load(pdfCacheVersion + record.Hash(content))
	cache.Save(pdfCacheVersion+record.Hash([]byte("no PDF")), kept)
	if again, err := Read("renamed.pdf", []byte("no PDF"), Options{Cache: cache}); err != nil || again.Text != first.Text {
		t.Errorf("the cached text differs: %v", err)
	}
	if _, err := Read("first.pdf", []byte("other bytes"), Options{Cache: cache}); err == nil {
		t.Error("other content under the same name was served from the cache")
	}
}
