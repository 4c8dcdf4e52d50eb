package check

import (
	"cmp"
	"fmt"
	"path"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"holdfast/internal/document"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// Bytes of text kept between samples. Passages are cheap to read again and seldom shared; files are neither.
const (
	passageShelfSize = 1 << 20
	fileShelfSize    = 96 << 20
)

// documentOf returns what a check should read: the delivered file, or the value when there is none or the check has `at`.
func documentOf(env *Env, subject *Subject) (*document.Document, error) {
	if file := subject.Sample.File; file != nil && !subject.Picked {
		return Memo(subject, "delivered file", func() (*document.Document, error) { return readStored(env, file) })
	}
	text := subject.Text()
	return Memo(subject, "document "+text, func() (*document.Document, error) { return document.FromText(text), nil })
}

// takeCore waits for a core, unless the sample has one already. Tracing takes much memory and waits for nothing, so more
// samples at once than cores would only feed the collector.
func takeCore(env *Env, subject *Subject) (release func()) {
	cores, _ := Shared(env, "cores", func() (chan struct{}, error) { return make(chan struct{}, runtime.GOMAXPROCS(0)), nil })
	held, _ := Memo(subject, "holds a core", func() (*atomic.Bool, error) { return new(atomic.Bool), nil })
	if held.Swap(true) {
		return func() {}
	}
	cores <- struct{}{}
	return func() {
		<-cores
		held.Store(false)
	}
}

// source is one item of a sample's evidence, read.
type source struct {
	record.Evidence
	Document *document.Document // nil when Err is set
	Err      error
}

// sourcesOf reads the sample's evidence, with the corpus's text for an item that is only an id. Samples with the same
// evidence get the same documents, so an index kept with document.Derived is built once.
func sourcesOf(env *Env, subject *Subject) []source {
	sources, _ := Memo(subject, "sources", func() ([]source, error) {
		evidence := subject.Evidence()
		sources := make([]source, len(evidence))
		var files errgroup.Group
		files.SetLimit(runtime.GOMAXPROCS(0))
		corpus, _ := corpusOf(env, spec.Node{})
		for i, item := range evidence {
			known, listed := corpus.Get(item.ID)
			if item.Kind = cmp.Or(item.Kind, known.Kind); item.File == nil && listed && (item.Text == "" || item.Text == item.ID) {
				item.Text = known.Text
			}
			read := func() error {
				doc, err := readEvidence(env, item)
				sources[i] = source{item, doc, err}
				return nil
			}
			if item.File == nil {
				_ = read()
			} else {
				files.Go(read)
			}
		}
		return sources, files.Wait()
	})
	return sources
}

func readEvidence(env *Env, item record.Evidence) (*document.Document, error) {
	if item.File != nil {
		key := item.File.Hash + path.Ext(item.File.Name)
		return shelf(env, "files", fileShelfSize).Get(key, func() (*document.Document, error) { return readStored(env, item.File) })
	}
	kept := shelf(env, "passages", passageShelfSize)
	if len(item.Text) > passageShelfSize/16 {
		kept = shelf(env, "files", fileShelfSize)
	}
	return kept.Get(item.Text, func() (*document.Document, error) { return document.FromText(item.Text), nil })
}

func shelf(env *Env, name string, size int) *document.Shelf {
	kept, _ := Shared(env, "shelf of "+name, func() (*document.Shelf, error) { return document.NewShelf(size), nil })
	return kept
}

func readStored(env *Env, file *record.File) (*document.Document, error) {
	content, err := env.Blobs.Get(file.Hash)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	return document.Read(file.Name, content, document.Options{Cache: env.Cache})
}
