package main

import (
	"bytes"
	"fmt"
	"strings"
)

const paragraphsOnPage = 30

// pdf lays out one-line paragraphs.
func pdf(paragraphs int) []byte {
	escape := strings.NewReplacer("(", `\(`, ")", `\)`, "£", `\243`)
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"}
	var pages []string
	for from := 0; from < paragraphs; from += paragraphsOnPage {
		var text strings.Builder
		for i := from; i < min(from+paragraphsOnPage, paragraphs); i++ {
			fmt.Fprintf(&text, "BT /F1 9 Tf 40 %d Td (%s) Tj ET\n", 780-24*(i-from), escape.Replace(sentence(i)))
		}
		number := len(objects) + 1
		pages = append(pages, fmt.Sprint(number, " 0 R"))
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F1 3 0 R>>>>/Contents %d 0 R>>", number+1),
			fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", text.Len(), &text))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), strings.Join(pages, " "))

	file, index := bytes.NewBufferString("%PDF-1.4\n"), bytes.NewBufferString("0000000000 65535 f \n")
	for i, object := range objects {
		fmt.Fprintf(index, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(file, "xref\n0 %d\n%strailer\n<</Size %[1]d/Root 1 0 R>>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, index, file.Len())
	return file.Bytes()
}
