package suite

import (
	"cmp"
	"errors"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

type writtenEvidence struct {
	ID           string   `json:"id" doc:"What citations and relevance judgements call it. Default: its file or its text."`
	Text         string   `json:"text" doc:"The passage itself."`
	File         string   `json:"file" doc:"The path of a document."`
	Kind         string   `json:"kind" doc:"A class of your own, such as project or policy."`
	Score        *float64 `json:"score" doc:"Its retrieval score."`
	SupersededBy string   `json:"superseded_by" doc:"The id of the item that replaces it."`
}

// Evidence reads items of the form {id, text}, {id, file} or a bare string, ignoring keys of the system's own. keep
// stores a file. The result is nil only when items is absent.
func Evidence(items spec.Node, keep func(path string) (*record.File, error)) ([]record.Evidence, error) {
	return readEvidence(items, keep, false)
}

func readEvidence(items spec.Node, keep func(path string) (*record.File, error), strict bool) ([]record.Evidence, error) {
	if !items.Present() {
		return nil, nil
	}
	list := items.Items()
	evidence := make([]record.Evidence, 0, len(list))
	for _, node := range list {
		written, err := readEvidenceItem(node, strict)
		if err != nil {
			return nil, err
		}
		item := record.Evidence{
			ID: cmp.Or(written.ID, written.File, written.Text), Text: written.Text,
			Kind: written.Kind, Score: written.Score, SupersededBy: written.SupersededBy,
		}
		if written.File != "" {
			// A passage may name the document that it came from, which need not be here.
			if item.File, err = keep(written.File); err != nil && (strict || written.Text == "") {
				return nil, node.Get("file").Errorf("evidence: %v", err)
			} else if err != nil {
				item.File = nil
			}
		}
		evidence = append(evidence, item)
	}
	return evidence, nil
}

func readEvidenceItem(node spec.Node, strict bool) (item writtenEvidence, err error) {
	switch {
	case node.Value.IsList() || !node.Present():
		return item, node.Errorf("an evidence item needs text, or keys such as id and text, not %s", record.Clip(string(node.Value), 40))
	case !node.Value.IsObject():
		item.Text = node.Value.Text()
		return item, nil
	case strict:
		err = node.Decode(&item)
	default:
		err = item.readReported(node)
	}
	if err == nil && item.ID == "" && item.Text == "" && item.File == "" {
		err = node.Errorf("an evidence item needs an id, a text or a file, but this is %s", record.Clip(string(node.Value), 60))
	}
	return item, err
}

func (e *writtenEvidence) readReported(node spec.Node) (err error) {
	for _, member := range node.Members() {
		if !member.Present() {
			continue
		}
		switch text := member.Value.Text(); member.Key {
		case "id":
			e.ID = text
		case "text":
			e.Text = text
		case "file":
			e.File = text
		case "kind":
			e.Kind = text
		case "superseded_by":
			e.SupersededBy = text
		case "score":
			err = errors.Join(err, member.Decode(&e.Score))
		}
	}
	return err
}
