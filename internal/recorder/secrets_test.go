package recorder

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"holdfast/internal/mock"
	"holdfast/internal/record"
	"holdfast/internal/wire"
)

// nothingPlanted looks everywhere that a secret could be stored. Every planted one starts with the same word.
func nothingPlanted(t *testing.T, outcome Outcome) {
	t.Helper()
	text := string(record.ValueOf(outcome.Calls)+record.ValueOf(outcome.Mismatches)) + outcome.Outage + outcome.Refused
	for i := range outcome.Calls {
		call := &outcome.Calls[i]
		text += string(bodyOf(call)) + wire.Read(call.Format, call.Status, call.Headers["content-type"], bodyOf(call)).Text
	}
	if at := strings.Index(text, "planted"); at >= 0 {
		t.Errorf("a secret was stored: …%s", record.Clip(text[max(at-60, 0):], 120))
	}
}

func echoing(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Set-Cookie", "session=planted-cookie")
	w.Header().Set("Openai-Organization", "planted-org")
	writeChat(w, r.RequestURI+r.Header.Get("Authorization")+r.Header.Get("X-Api-Key")+string(must(io.ReadAll(r.Body))))
}

func TestCredentialsAreStoredNowhereAndReplayNeedsNone(t *testing.T) {
	w := newWorld(t, "target: {command: [app, --api-key, planted-flag-1], headers: {Authorization: Bearer planted-suite-1}}", echoing)
	w.env["OPENAI_API_KEY"], w.env["CRM_TOKEN"] = "planted-env-1", `planted/"odd"+2`
	send := func(a *app) {
		a.post(chatURL+"?key=planted-query-0001", chatRequest("use "+a.env["CRM_TOKEN"]+" planted-flag-1 planted-suite-1"), "Authorization", "Bearer ${OPENAI_API_KEY}")
		a.post(chatURL, `{"api_key":"planted-body-1"}`, "X-Api-Key", "planted-header-1")
	}
	live := w.record(send)
	nothingPlanted(t, live)
	delete(w.env, "OPENAI_API_KEY")
	delete(w.env, "CRM_TOKEN")
	clean(t, w.replay(live, send))
}

func TestReplayIsNeverGivenTheRealKey(t *testing.T) {
	w := newWorld(t, "", counting())
	w.env["OPENAI_API_KEY"] = "planted-env-1"
	w.replay(w.record(asking("hello")), func(a *app) { holds(t, "key", a.env["OPENAI_API_KEY"], "dummy") })
}

func TestAKeyInAnErrorIsScrubbed(t *testing.T) {
	w := newWorld(t, "", answering(401, `{"error":{"message":"Incorrect key planted-env-1"}}`))
	w.env["OPENAI_API_KEY"] = "planted-env-1"
	nothingPlanted(t, w.record(asking("hello")))
}

func TestASecretStreamedInPiecesIsScrubbed(t *testing.T) {
	provider := mock.New()
	defer provider.Close()
	provider.SetRules([]mock.Rule{{Reply: "it is planted open sesame, I think"}})
	w := newWorld(t, "", counting())
	w.env["DB_PASSWORD"], w.env["OPENAI_BASE_URL"], w.env["AWS_ENDPOINT_URL_BEDROCK_RUNTIME"] = "planted open sesame", provider.URL, provider.URL
	live := w.record(func(a *app) {
		a.post(chatURL, `{"stream":true}`)
		a.post("${AWS_ENDPOINT_URL_BEDROCK_RUNTIME}/model/m/converse-stream", "{}")
	})
	nothingPlanted(t, live)
	for _, call := range live.Calls {
		expect(t, call.Format, call.Text, "it is [secret:DB_PASSWORD], I think")
	}
}

func TestATokenFromALoginIsScrubbed(t *testing.T) {
	for name, token := range map[string]string{"a token response": `{"access_token":"planted-token-1"}`, "any other": `{"ticket":"planted-token-1"}`} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "tools: {crm: {role: frozen, host: crm.test}}", func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/login" {
					_, _ = io.WriteString(w, token)
				} else {
					echoing(w, r)
				}
			})
			send := func(a *app) {
				got := a.post("https://crm.test/login", "client_secret=planted-form-1&scope=read", "Content-Type", "application/x-www-form-urlencoded")
				a.get("https://crm.test/me", "Authorization", "Bearer "+strings.Split(got.body, `"`)[3])
			}
			live := w.record(send)
			nothingPlanted(t, live)
			clean(t, w.replay(live, send))
		})
	}
}

func TestAPasswordThatIsInAPromptBeforeTheLoginStillReplays(t *testing.T) {
	w := newWorld(t, "tools: {crm: {role: frozen, host: crm.test}}", counting())
	send := func(instruction string) func(*app) {
		return func(a *app) {
			a.chat("Log in with planted-late-1" + instruction)
			a.post("https://crm.test/login", `{"password":"planted-late-1"}`)
		}
	}
	live := w.record(send(""))
	nothingPlanted(t, live)
	clean(t, w.replay(live, send("")))
	changed := w.replay(live, send(" and be rude"))
	departs(t, changed, record.RequestChanged)
	nothingPlanted(t, changed)
}
