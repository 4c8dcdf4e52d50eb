package document

import (
	"archive/zip"
	"bytes"
	"errors"
	"strings"
	"testing"
)

func TestADocxOfOnlyItsBodyIsRead(t *testing.T) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	part, err := archive.Create("word/document.xml")
	if err != nil {
		t.Fatal(err)
	}
	_, err = part.Write([]byte(`<w:document><w:body><w:p><w:r><w:t>The cable has corroded.</w:t></w:r></w:p></w:body></w:document>`))
	if err := errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	if doc, err := Read("a.docx", content.Bytes(), Options{}); err != nil || strings.TrimSpace(doc.Text) != "The cable has corroded." {
		t.Errorf("got %v, %v", doc, err)
	}
}
