package document

import "testing"

func FuzzText(f *testing.F) {
	f.Add("# 1 Need\n\nIt costs £4m.[^a] Dr. X agrees. [TBC]\n\n| a | b |\n|---|---|\n| 1 | 2\\|3 |\n\n- x\n\n[^a]: note\n<!-- c -->\n```md\nx\n===\n```")
	f.Add("a,b\n\"1,\"\"\",2\n\na\tb\n1\t2")
	f.Add(`{"a": [{"b": "\u00a3\n", "c": {"d": 1}}, {"e": null}], "f": [1, "\ud83d\ude00"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		doc := FromText(text)
		checkModel(t, doc)
		doc.Measure(nil)
		for _, sentence := range Sentences(text) {
			if sentence.Start >= sentence.End || sentence.End > len(text) {
				t.Fatalf("sentence %v", sentence)
			}
		}
	})
}

func FuzzWord(f *testing.F) {
	f.Add(`<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>A &amp; B</w:t><w:footnoteReference w:id="1"/></w:r><w:del><w:r/></w:del></w:p>`)
	f.Add(`<w:tbl><w:tr><w:tc><w:gridSpan w:val="2"/><w:p><w:r><w:t><![CDATA[1]]></w:t></w:r></w:p></w:tc></w:tr>` +
		`<w:tr><w:tc><w:vMerge/></w:tc><w:tc><w:p><w:commentRangeStart w:id="0"/><w:r><w:t>2</w:t></w:r></w:p></w:tc></w:tr></w:tbl>`)
	f.Fuzz(func(t *testing.T, body string) {
		content := wordFile(t, body)
		doc, err := Read("a.docx", content, Options{})
		if err != nil {
			return
		}
		checkModel(t, doc)
		remarks := []Remark{{}}
		for _, passage := range doc.Passages() {
			remarks = append(remarks, Remark{passage.Span, "x"})
		}
		_, _ = Annotate(content, doc, remarks)
	})
}

func FuzzHTML(f *testing.F) {
	fuzzFile(f, "a.html", `<h1>A</h1><table><thead><tr><th colspan=2>x<tbody><tr><td rowspan=2>1<td><table><tr><td>2<td>3</table><tr><td>4</table><li>b<sup>2</sup>`)
}

func FuzzCSV(f *testing.F) {
	fuzzFile(f, "a.csv", "Title;\n\nItem;Cost\nCable;12,5\n\nName;Year\n\"a;b\";2026\n")
}

func fuzzFile(f *testing.F, name, seed string) {
	f.Add([]byte(seed))
	f.Fuzz(func(t *testing.T, content []byte) {
		if doc, err := Read(name, content, Options{}); err == nil {
			checkModel(t, doc)
		}
	})
}
