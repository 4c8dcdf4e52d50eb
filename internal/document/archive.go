package document

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"
)

// The limits on an Office file, which is a zip archive. They are checked before anything is unpacked; archive/zip
// refuses a part that is longer than it declares.
const (
	maxUnpackedBytes = 256 << 20
	maxParts         = 10_000
)

// archive is an Office file.
type archive struct {
	*zip.Reader
	parts map[string]*zip.File // by name in lower case
}

func openArchive(content []byte, format Format) (*archive, error) {
	reader, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if bytes.HasPrefix(content, []byte("\xd0\xcf\x11\xe0")) {
		return nil, fmt.Errorf("it has a password, or is in the format of Office 2003: save it as .%s with no password", format)
	} else if err != nil {
		return nil, fmt.Errorf("it is not a whole %s file: save or download it again", format)
	}
	if len(reader.File) > maxParts {
		return nil, fmt.Errorf("it holds %d parts, and the limit is %d", len(reader.File), maxParts)
	}
	reader.RegisterDecompressor(zip.Deflate, flate.NewReader)
	opened := &archive{reader, map[string]*zip.File{}}
	var unpacked uint64
	for _, part := range reader.File {
		if unpacked += min(part.UncompressedSize64, maxUnpackedBytes+1); unpacked > maxUnpackedBytes {
			return nil, fmt.Errorf("it unpacks to more than the limit of %d MiB: split it", maxUnpackedBytes>>20)
		}
		opened.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	return opened, nil
}

// read returns a part, which is empty when the archive lacks it.
func (a *archive) read(name string) (string, error) {
	part := a.parts[strings.ToLower(name)]
	if part == nil {
		return "", nil
	}
	reader, err := part.Open()
	if err != nil {
		return "", damaged(name, err)
	}
	defer func() { _ = reader.Close() }()
	var content strings.Builder
	content.Grow(int(part.UncompressedSize64))
	if _, err := io.Copy(&content, reader); err != nil {
		return "", damaged(name, err)
	}
	return strings.ToValidUTF8(content.String(), "\ufffd"), nil
}

// scan calls visit at each opening tag of a part that visit has not itself moved past.
func (a *archive) scan(name string, visit func(*scanner)) error {
	xml, err := a.read(name)
	if err != nil {
		return err
	}
	s := &scanner{xml: xml}
	for s.within(0) {
		visit(s)
	}
	if s.depth != 0 {
		return damaged(name, errors.New("its XML is cut short or nested too deeply"))
	}
	return nil
}

func damaged(part string, err error) error {
	return fmt.Errorf("its part %s is damaged (%w): save or download it again", part, err)
}

// link is one part's reference to another.
type link struct{ id, kind, target string }

func linksPart(from string) string {
	folder, name := path.Split(from)
	return folder + "_rels/" + name + ".rels"
}

// links lists what a part refers to. The empty name is the archive itself.
func (a *archive) links(from string) ([]link, error) {
	var links []link
	err := a.scan(linksPart(from), func(s *scanner) {
		if s.name != "Relationship" || s.attribute("TargetMode") == "External" {
			return
		}
		target, absolute := strings.CutPrefix(s.attribute("Target"), "/")
		if !absolute {
			target = path.Join(path.Dir(from), target)
		}
		links = append(links, link{s.attribute("Id"), path.Base(s.attribute("Type")), target})
	})
	return links, err
}

// main finds the part that holds the content, and what it refers to.
func (a *archive) main() (string, []link, error) {
	top, err := a.links("")
	if err != nil {
		return "", nil, err
	}
	name := cmp.Or(targetOf(top, "officeDocument"), "word/document.xml") // a script may write the body and nothing else
	if a.parts[strings.ToLower(name)] == nil {
		return "", nil, errors.New("it is a zip archive, but no Office file: save it again from Word or Excel")
	}
	links, err := a.links(name)
	return name, links, err
}

func targetOf(links []link, kind string) string {
	for _, link := range links {
		if link.kind == kind {
			return link.target
		}
	}
	return ""
}
