package secret

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

func TestVariablesAreSecretByName(t *testing.T) {
	for variable, secret := range map[string]bool{
		"OPENAI_API_KEY=sk-12345678": true, "PGPASSWORD=hunter2hunter2": true, "GH_TOKEN=ghp_12345678": true, "AWS_SECRET_ACCESS_KEY=/abc+12345678": true,
		"OPENAI_API_KEY=local": false, "API_KEY=anything": false, "MAX_TOKENS=100000000": false, "SORT_KEY=created_at": false, "PWD=/home/someone": false,
		"SSH_AUTH_SOCK=agent.12345": false, "KEY_FILE=key-2026.pem": false, "GOOGLE_APPLICATION_CREDENTIALS=/etc/key.json": false, "MONKEY=banana-1234": false,
	} {
		var s Set
		name, value, _ := strings.Cut(variable, "=")
		if s.AddEnvironment(map[string]string{name: value}); (s.Scrub(value) == Placeholder(name)) != secret {
			t.Errorf("%s became %s", variable, s.Scrub(value))
		}
	}
}

func TestSecretsAreLearnedWhereverTheyAreWritten(t *testing.T) {
	const value = "planted-0123456789"
	for name, learn := range map[string]func(*Set){
		"a URL's password": func(s *Set) { s.AddEnvironment(map[string]string{"DATABASE_URL": "postgres://me:" + value + "@db/x"}) },
		"a query":          func(s *Set) { s.Query("alt=sse&key=" + value) },
		"a bearer header":  func(s *Set) { s.AddHeaders(http.Header{"Authorization": {"Bearer " + value}}) },
		"a basic header":   func(s *Set) { s.AddHeaders(http.Header{"Authorization": {"Basic bWU6cGxhbnRlZC0wMTIzNDU2Nzg5"}}) },
		"a token response": func(s *Set) { s.AddMembers(`{"refresh_token": "` + value + `"}`) },
		"a setting":        func(s *Set) { s.AddSettings(`{"judge":{"apiKey":"` + value + `"}}`) },
		"a flag":           func(s *Set) { s.AddSettings(`{"command":["app","--token","` + value + `"]}`) },
		"a joined flag":    func(s *Set) { s.AddSettings(`{"command":["env","API_KEY=` + value + `"]}`) },
		"a setting's URL":  func(s *Set) { s.AddSettings(`{"url":"http://a.test/?api_key=` + value + `"}`) },
	} {
		var s Set
		if learn(&s); strings.Contains(s.Scrub(value), "planted") {
			t.Errorf("not learned from %s", name)
		}
	}
}

func TestEvenAShortPasswordLeavesAURL(t *testing.T) {
	var s Set
	s.AddSettings(`{"store":"postgres://admin:p$w@db/runs"}`)
	if got := s.Scrub("postgres://admin:p$w@db/runs"); got != "postgres://[secret:store.login]db/runs" {
		t.Error(got)
	}
}

func TestOrdinaryValuesAreLeftAlone(t *testing.T) {
	var s Set
	s.Query("key=customer_name&token=next-page")
	s.AddMembers(`{"token":"unbelievable","next_page_token":"abcdef0123456789","password":{"type":"string"}}`)
	s.AddHeaders(http.Header{"Idempotency-Key": {"0123456789abcdef"}})
	s.AddSettings(`{"key":"order_number","headers":{"Authorization":"Bearer ${CRM_TOKEN}"},"command":["app","--model","gpt-4o-2024-08-06"]}`)
	if s.Len() != 0 {
		t.Errorf("learned %v", s.byPrefix)
	}
}

func TestNoSpellingSurvives(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		value := "PLANTED" + rapid.StringMatching(`[a-z0-9/+=&<"\\é ]{1,20}9`).Draw(t, "secret")
		around := rapid.StringMatching(`[a-z {}:]{0,10}`).Draw(t, "around")
		var s Set
		s.Add("K", value)
		byGo, _ := json.Marshal(value)
		for _, written := range []string{value, string(byGo), string(record.String(string(byGo))), string(record.String(value)), url.QueryEscape(value)} {
			if clean := s.Scrub(around + written + around + written); strings.Contains(clean, "PLANTED") || strings.Count(clean, "[secret:K]") != 2 {
				t.Fatalf("%q became %q", written, clean)
			}
		}
	})
}

func TestAPlaceholderStandsForOneWord(t *testing.T) {
	for text, same := range map[string]bool{
		`"use hunter2-long now"`: true, `"use hunter2-long or not now"`: false, `"use x now"`: false, `"use hunter2-long\nnever now"`: false, `"use hunter2-long now" `: false,
	} {
		var s Set
		if s.AddHidden(`"use [secret:] now"`, text) != same || (s.Len() == 1) != same {
			t.Errorf("%s: want %t", text, same)
		}
	}
}

func FuzzScrub(f *testing.F) {
	f.Add("12345678", `{"a":12345678,"api_key":"x\/y0123456789"}`)
	f.Add("sk-abcdefgh", "key=[secret:key]&b=%zz")
	f.Fuzz(func(t *testing.T, value, text string) {
		var s Set
		s.Add("K", value)
		s.AddMembers(text)
		s.AddHidden(Unnamed(s.Query(text)), value)
		if given, err := record.ParseValue([]byte(text)); err == nil {
			if _, err := record.ParseValue([]byte(s.ScrubValue(given))); err != nil {
				t.Errorf("%s is no longer JSON", given)
			}
		}
	})
}
