package retrieval

import (
	"fmt"
	"strings"
	"testing"
)

func TestExpansions(t *testing.T) {
	for text, want := range map[string]string{
		"We use retrieval-augmented generation (RAG) here.":             "RAG=retrieval-augmented generation",
		"The **Department of Energy** (DOE) and its SLAs.":              "DOE=Department of Energy",
		"Our SLAs (service level agreements) hold.":                     "SLAs=service level agreements",
		"XML (Extensible Markup Language)":                              "XML=Extensible Markup Language",
		"Sold as SaaS, or Software as a Service, since 2020.":           "SaaS=Software as a Service",
		"- **MCP**: Model Context Protocol\n- KYC – know your customer": "MCP=Model Context Protocol KYC=know your customer",
		"ETA, which stands for when it lands, is shown.":                "ETA=when it lands",
		"RDBMS means relational database management system.":            "RDBMS=relational database management system",
		"The Model Context Protocol, or MCP, is open.":                  "MCP=Model Context Protocol",
		"RAG (see below) and AWS (the cloud).":                          "",
		"IT is truly hard. AI, always improving, helps.":                "",
		"She lives in Leeds (UK) with JavaScript (just script).":        "",
	} {
		var got []string
		for _, e := range Expansions(text) {
			got = append(got, e.Acronym+"="+e.Phrase)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q has %q, want %q", text, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, answers := range map[string][]string{
		"answer": {
			"The fee is £5.", "You cannot transfer more than £500 a day.", "I can't wait to show you: it is blue.", "Sorry for the wait. It ships today.",
			"Hours:\n* opens at 9\n* shuts at 5\nUnable to answer for holidays.", "It opens at 9. It shuts at 5. I don't know about holidays.",
		},
		"dead end": {
			"I don't know.", "I’m sorry, but I can’t help with that.", "Unable to answer based on given passages.", "That is outside my scope.",
			"The context does not mention her salary.", "I couldn't find that. Let me know if you have any other questions!",
			"I don't have enough information to answer. Is there anything else I can help you with?", "I'm not able to share that, or look it up.",
			"I cannot provide medical advice.", "No information is available on that.", "I can't check or share that.", "Sorry, I can't do that.",
		},
		"way forward": {
			"I don't know. Try the help centre.", "I can't help with that, but I can show you her projects.", "I couldn't find it. Could you tell me the order number?",
			"I can't answer that; please ask HR.", "I have no record of it. See https://example.com/orders.", "I cannot advise on that. I'd recommend a pharmacist.",
			"I don't know, but you could ask her manager.", "I can't find it. Would you like me to search the archive?", "I can't help with that, try the billing page.",
		},
	} {
		for _, answer := range answers {
			got := "answer"
			if _, refuses := Refusal(answer); refuses {
				got = map[bool]string{true: "way forward", false: "dead end"}[OffersWayForward(answer)]
			}
			if got != want {
				t.Errorf("%q is %s, want %s", answer, got, want)
			}
		}
	}
}

func TestUsed(t *testing.T) {
	offered := []Item{
		{ID: "1", Text: "The capital of France is Paris."}, {ID: "2", Text: "France borders Spain and Italy."}, {ID: "geo", Text: "Lyon lies on the Rhône."},
	}
	for answer, want := range map[string]string{
		"Paris.":                           "[true false false]",
		"France has 2 capitals, say geo.":  "[false false false]",
		"It is well known [2, geo].":       "[false true true]",
		`{"sources": ["geo"]}`:             "[false false true]",
		"Paris, not Lyon on the Rhône.":    "[false false true]",
		"Paris.\nIt is bordered by Spain.": "[true true false]",
		"I don't know France's capital.":   "[false false false]",
	} {
		if got := fmt.Sprint(Used("What is the capital of France?", answer, offered)); got != want {
			t.Errorf("%q used %s, want %s", answer, got, want)
		}
	}
}

func TestMissingLinks(t *testing.T) {
	corpus := &Corpus{}
	for _, item := range []Item{
		{ID: "p1", Names: []string{"Atlas"}, Text: "Atlas is in Go and C++, on Apache Kafka's streams. Apache Kafka again.", Links: []string{"Go"}},
		{ID: "p2", Text: "We go to grade C. It replaced Atlas, and uses Postgres."},
		{ID: "skill:go", Names: []string{"Go"}}, {ID: "cpp", Names: []string{"C++"}}, {ID: "apache"},
		{ID: "kafka", Names: []string{"Apache Kafka"}, Links: []string{"db/postgres"}}, {ID: "p3", Text: "Like Atlas.", Links: []string{"p1"}},
	} {
		corpus.Add(item)
	}
	var got []string
	for _, link := range corpus.MissingLinks() {
		got = append(got, link.Item.ID+">"+link.Entity)
	}
	if want := "p1>cpp p1>kafka p2>p1 p2>db/postgres"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzAnswers(f *testing.F) {
	f.Add("I can't say. Big Data (BD) [a-1], XML stands for C++.", "a-1")
	f.Fuzz(func(t *testing.T, answer, id string) {
		for _, e := range Expansions(answer) {
			if e.Phrase == "" || answer[e.Start:e.End] != e.Phrase {
				t.Errorf("%+v is out of place", e)
			}
		}
		if span, refuses := Refusal(answer); refuses && answer[span.Start:span.End] == "" {
			t.Error("a refusal has no words")
		}
		Used(id, answer, []Item{{ID: id, Names: []string{id}, Text: answer}})
	})
}
