package recorder

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"holdfast/internal/mock"
	"holdfast/internal/record"
	"holdfast/internal/wire"
)

// failingFirst answers with trouble once, and then well.
func failingFirst(trouble http.HandlerFunc) http.HandlerFunc {
	var failed atomic.Bool
	return func(w http.ResponseWriter, r *http.Request) {
		if failed.Swap(true) {
			writeChat(w, "fine")
		} else {
			trouble(w, r)
		}
	}
}

func answering(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestPassingTroubleIsRetriedUnseen(t *testing.T) {
	for name, trouble := range map[string]http.HandlerFunc{
		"429": answering(429, "slow down"), "500": answering(500, ""), "529": answering(529, "overloaded"),
		"a page":        answering(200, "<html>gateway</html>"),
		"cut JSON":      answering(200, `{"choices":[{"mess`),
		"an empty body": answering(200, ""),
		"an error":      answering(200, `{"error":{"message":"upstream failed","code":502}}`),
		"a hang-up":     func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "", failingFirst(trouble))
			ask := func(a *app) { expect(t, "reply", a.ask("hello"), "fine") }
			live := w.record(ask)
			clean(t, live)
			if len(live.Calls) != 2 || !live.Calls[0].Transient || live.Calls[1].Transient || record.CostOf(live.Calls, "") == nil {
				t.Errorf("want a transient try and a priced one: %+v", live.Calls)
			}
			clean(t, w.replay(live, ask))
		})
	}
}

func TestTheProvidersDelayHoldsBackEveryCallAndNoClock(t *testing.T) {
	const delay = 400 * time.Millisecond
	var limitedAt atomic.Pointer[time.Time]
	w := newWorld(t, "", func(w http.ResponseWriter, r *http.Request) {
		if limitedAt.CompareAndSwap(nil, new(time.Now())) {
			answering(429, "", "Retry-After-Ms", "400")(w, r)
			return
		}
		if waited := time.Since(*limitedAt.Load()); waited < delay {
			t.Errorf("a call came after only %v", waited)
		}
		writeChat(w, "fine")
	})
	r := w.recorder()
	first, second := r.Begin(Plan{}), r.Begin(Plan{})
	var sending sync.WaitGroup
	sending.Go(func() { must(first.Send(t.Context(), "", "openai:m", wire.Chat, "{}")) })
	for r.healthOf(w.env["OPENAI_BASE_URL"]).pause() <= 0 && w.calls.Load() < 2 {
		time.Sleep(time.Millisecond)
	}
	must(second.Send(t.Context(), "", "openai:m", wire.Chat, "{}"))
	sending.Wait()
	if waited := first.End().Waited; waited < delay {
		t.Errorf("only %v was taken off the clock", waited)
	}
}

func TestAPauseReachesAnotherProcess(t *testing.T) {
	w := newWorld(t, "", failingFirst(answering(429, "", "Retry-After-Ms", "5")))
	other := w.recorder()
	w.config.OnPause = func(upstream string, _ time.Duration) { other.Pause(upstream, time.Minute) }
	w.record(asking("hello"))
	expect(t, "paused", other.healthOf(w.env["OPENAI_BASE_URL"]).pause() > 0, true)
}

func TestBackOffDoesNotCountTowardTheTimeOut(t *testing.T) {
	s := newWorld(t, "", counting()).recorder().Begin(Plan{})
	ctx, cancel := s.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	expect(t, "slept past the limit", s.sleep(ctx, 500*time.Millisecond), true)
	<-ctx.Done()
	expect(t, "error", ctx.Err(), context.DeadlineExceeded)
}

func TestEveryThirdCallIsRateLimited(t *testing.T) {
	var calls atomic.Int64
	w := newWorld(t, "", func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1)%3 == 0 {
			answering(429, "")(w, r)
		} else {
			writeChat(w, "fine")
		}
	})
	r := w.recorder()
	var workers sync.WaitGroup
	for range 8 {
		workers.Go(func() {
			for range 25 {
				s := r.Begin(Plan{})
				call, _ := s.Send(t.Context(), "", "openai:m", wire.Chat, "{}")
				expect(t, "reply", call.Text, "fine")
				clean(t, s.End())
			}
		})
	}
	workers.Wait()
}

func TestAnOutageIsNotTheAppsFault(t *testing.T) {
	for name, test := range map[string]struct {
		handler http.HandlerFunc
		tries   int64
		says    string
	}{
		"down":         {answering(503, `{"error":{"message":"maintenance"}}`), triesUnproven, "openai answered 503: maintenance"},
		"a bad key":    {answering(401, `{"error":{"message":"no"}}`), 1, "check OPENAI_API_KEY"},
		"no credit":    {answering(429, `{"error":{"code":"insufficient_quota"}}`), 1, "429"},
		"a long ban":   {answering(429, "", "Retry-After", "3600"), 1, "429"},
		"a cut stream": {func(w http.ResponseWriter, _ *http.Request) { writeStream(w, chunk("half")) }, 1, "cut short"},
		"an error in a stream": {func(w http.ResponseWriter, _ *http.Request) {
			writeStream(w, chunk("half"), `data: {"error":{"type":"server_error","message":"lost"}}`+"\n\n")
		}, 1, "lost"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "", test.handler)
			live := w.record(asking("hello"))
			holds(t, "outage", live.Outage, test.says)
			expect(t, "tries", w.calls.Load(), test.tries)
			expect(t, "calls to replay", len((&record.Sample{Calls: live.Calls}).ModelCalls()), 0)
		})
	}
}

func TestAProviderThatIsDownIsNotWaitedForAgain(t *testing.T) {
	w := newWorld(t, "", answering(503, ""))
	r := w.recorder()
	for range 10 {
		if _, err := r.Send(t.Context(), "openai:m", wire.Chat, "{}"); err == nil {
			t.Fatal("no error")
		}
	}
	expect(t, "tries", w.calls.Load(), triesUnproven+9*triesWhenDown)
}

func TestASilentProviderIsAnOutage(t *testing.T) {
	w := newWorld(t, "", func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	s := w.recorder().Begin(Plan{})
	ctx, cancel := s.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := s.Send(ctx, "", "openai:m", wire.Chat, "{}"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	holds(t, "outage", s.End().Outage, "had not answered")
}

func TestAnAppsOwnTimeOutDuringTroubleIsAnOutage(t *testing.T) {
	hang := func(pieces ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			writeStream(w, pieces...)
			<-r.Context().Done()
		}
	}
	for name, trouble := range map[string]http.HandlerFunc{
		"silence": hang(), "a stalled stream": hang(chunk("half")), "a rate limit": answering(429, "", "Retry-After", "60"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			live := newWorld(t, "", trouble).record(func(a *app) {
				a.client.Timeout = 3 * deliberateWithin
				a.chat("hello")
			})
			holds(t, "outage", live.Outage, "stopped waiting")
			expect(t, "calls to replay", len((&record.Sample{Calls: live.Calls}).ModelCalls()), 0)
		})
	}
}

func TestTheAppsOwnRetryEndsAnOutage(t *testing.T) {
	w := newWorld(t, "", failingFirst(func(w http.ResponseWriter, _ *http.Request) { writeStream(w, chunk("half")) }))
	clean(t, w.record(asking("hello", "hello")))
}

func TestABadRequestIsTheAppsAndIsReplayed(t *testing.T) {
	w := newWorld(t, "", answering(400, `{"error":{"message":"too long"}}`))
	send := func(a *app) { holds(t, "reply", a.chat("hello").body, "too long") }
	live := w.record(send)
	clean(t, live)
	expect(t, "tries", w.calls.Load(), 1)
	clean(t, w.replay(live, send))
}

func TestEveryProviderWorksAsAModel(t *testing.T) {
	provider := mock.New()
	defer provider.Close()
	w := newWorld(t, "", counting())
	for _, p := range wire.Providers {
		w.env[p.URLVars[0]] = provider.URL + p.Suffix
	}
	r := w.recorder()
	for _, name := range []string{"openai:a", "anthropic:b", "gemini:c", "google:c", "vertex:d", "azure:e", "bedrock:us.f-v1:0", "ollama:g:1b"} {
		model := must(wire.ParseModel(name))
		body := must(model.Body(wire.Prompt{Messages: []wire.Message{{Role: "system", Content: "Echo."}, {Role: "user", Content: "ping"}}}))
		live := must(r.Send(t.Context(), name, wire.Chat, body))
		if live.Text != "ping" || live.Model != model.Name || live.Usage == nil {
			t.Errorf("%s: %+v", name, live)
		}
		live.By = ""
		s := r.Begin(Plan{Mode: Replay, Recorded: []record.Call{live}})
		expect(t, name+" replayed", must(s.Send(t.Context(), "", name, wire.Chat, body)).Text, "ping")
		clean(t, s.End())
		if body, err := model.EmbedBody([]string{"one", "two"}); err == nil {
			expect(t, name+" vectors", len(must(wire.Embeddings(must(r.Send(t.Context(), name, wire.Embed, body))))), 2)
		}
	}
}

func TestBedrockIsSignedAgainAndSpeaksCleartextHTTP2(t *testing.T) {
	const path = "/model/arn%3Aaws%3Aprofile%2Fus.m-v1%3A0/converse"
	var authorization string
	w := newWorld(t, "", func(w http.ResponseWriter, r *http.Request) {
		expect(t, "path", r.RequestURI, path)
		authorization = r.Header.Get("Authorization")
		_, _ = io.WriteString(w, `{"output":{"message":{"content":[{"text":"hi"}]}}}`)
	})
	w.env["AWS_ACCESS_KEY_ID"], w.env["AWS_SECRET_ACCESS_KEY"] = "AKIAPLANTED0000001", "planted/secret0001"
	send := func(header string) func(*app) {
		return func(a *app) {
			protocols := new(http.Protocols)
			protocols.SetUnencryptedHTTP2(true)
			a.client = &http.Client{Transport: &http.Transport{Protocols: protocols}}
			holds(t, "reply", a.post("${AWS_ENDPOINT_URL_BEDROCK_RUNTIME}"+path, "{}", "Authorization", header).body, "hi")
			expect(t, "has a secret key", a.env["AWS_SECRET_ACCESS_KEY"] != "", true)
		}
	}
	signed := send("AWS4-HMAC-SHA256 Credential=${AWS_ACCESS_KEY_ID}/20260101/eu-west-2/bedrock/aws4_request, SignedHeaders=host, Signature=forloopback")
	live := w.record(signed)
	holds(t, "signature", authorization, "Credential=AKIAPLANTED0000001/", "/eu-west-2/bedrock/aws4_request")
	expect(t, "the app's signature was sent", strings.Contains(authorization, "forloopback"), false)
	expect(t, "model", live.Calls[0].Model, "arn:aws:profile/us.m-v1:0")

	w.record(send("Bearer planted-bearer-1"))
	expect(t, "bearer", authorization, "Bearer planted-bearer-1")

	delete(w.env, "AWS_ACCESS_KEY_ID")
	delete(w.env, "AWS_SECRET_ACCESS_KEY")
	clean(t, w.replay(live, signed))
}

func TestNodesAzureClientReachesAzureByOpenAIsVariable(t *testing.T) {
	w := newWorld(t, "", func(w http.ResponseWriter, r *http.Request) {
		expect(t, "path", r.RequestURI, "/openai/deployments/d/chat/completions?api-version=1")
		writeChat(w, "fine")
	})
	live := w.record(func(a *app) { a.post("${OPENAI_BASE_URL}/deployments/d/chat/completions?api-version=1", "{}") })
	expect(t, "provider", live.Calls[0].Provider, wire.Azure)
}

func TestDotEnvGivesTheUpstream(t *testing.T) {
	w := newWorld(t, "", func(w http.ResponseWriter, r *http.Request) { writeChat(w, r.URL.Path) })
	delete(w.env, "OPENAI_BASE_URL")
	delete(w.env, "AZURE_OPENAI_ENDPOINT")
	w.write(".env", "\uFEFF# mine\r\nexport OPENAI_BASE_URL=\""+w.url+"/gateway\" # local\r\nCRM_TOKEN=planted-dotenv-1\r\n")
	w.record(func(a *app) { expect(t, "path", a.ask("hello"), "/gateway/chat/completions") })
	expect(t, "scrubbed", w.recorder().Scrub("planted-dotenv-1"), "[secret:CRM_TOKEN]")
}

func FuzzDotEnv(f *testing.F) {
	f.Add("export A='b' # c\n=\nD=\"", "x y")
	f.Fuzz(func(t *testing.T, before, value string) {
		if value = strings.TrimSpace(value); !strings.ContainsAny(value, "'\r\n") {
			expect(t, "value", parseDotEnv(before+"\nLAST='"+value+"'", nil)["LAST"], value)
		}
	})
}

func TestAMinuteOfRateLimitIsWaitedOutFromTheFirstCall(t *testing.T) {
	for _, asked := range []time.Duration{0, time.Millisecond, time.Second, 20 * time.Second} {
		retry, waited := retries{health: new(health), firstDelay: must(New(Config{})).firstDelay}, time.Duration(0)
		for waited < time.Minute {
			delay, again := retry.failed(http.StatusTooManyRequests, asked)
			if waited += delay; !again {
				t.Fatalf("asked to wait %v each time, it gave up after %v", asked, waited)
			}
		}
	}
}
