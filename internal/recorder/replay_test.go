package recorder

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

func asking(prompts ...string) func(*app) {
	return func(a *app) {
		for _, prompt := range prompts {
			a.chat(prompt)
		}
	}
}

func TestTimestampsAndIDsMatchUnderTheRuleThatIsOffered(t *testing.T) {
	w := newWorld(t, "", counting())
	live := w.record(asking("At 2026-03-01T09:00:00Z, order 0b9e6f0e-52a1-4c0b-9d53-1f0c7a3b8e11."))
	later := asking("At 2026-04-17T13:05:09Z, order 7c1d2e3f-0000-4abc-8def-123456789abc.")
	w.config.Volatile = []string{departs(t, w.replay(live, later), record.RequestChanged).Volatile}
	clean(t, w.replay(live, later))
	reworded := w.replay(live, asking("At 2026-04-17T13:05:09Z, cancel 7c1d2e3f-0000-4abc-8def-123456789abc."))
	expect(t, "a rule for a real change", departs(t, reworded, record.RequestChanged).Volatile, "")
}

func TestAGreedyRuleStopsAtTheEndOfItsValue(t *testing.T) {
	w := newWorld(t, `volatile: ['Time: .*', '"user":"[^"]*"']`, counting())
	send := func(time, user, question string) func(*app) {
		return func(a *app) { a.post(chatURL, fmt.Sprintf(`{"a":"Time: %s","user":%q,"z":%q}`, time, user, question)) }
	}
	live := w.record(send("noon", "u1", "why"))
	clean(t, w.replay(live, send("dusk", "u2", "why")))
	departs(t, w.replay(live, send("dusk", "u2", "how")), record.RequestChanged)
}

func TestAChangedPromptIsStaleAndGetsTheNearestReply(t *testing.T) {
	w := newWorld(t, "", counting())
	live := w.record(asking("Classify this ticket about billing.", "Summarise the contract.\nBe brief."))
	replayed := w.replay(live, func(a *app) {
		expect(t, "the stand-in", a.ask("Summarise the contract.\nBe thorough, and explain every clause in plain words."), "reply 2")
		expect(t, "the match", a.ask("Classify this ticket about billing."), "reply 1")
	})
	mismatch := departs(t, replayed, record.RequestChanged)
	holds(t, "summary", mismatch.Summary, "model call 2", "messages[0].content")
	holds(t, "diff", mismatch.Diff, "-      Be brief.", "+      Be thorough")
	if stale := replayed.Calls[0]; !stale.Stale || *stale.Cost <= *live.Calls[1].Cost {
		t.Errorf("a longer prompt should be stale and cost more: %+v", stale)
	}
}

func TestARequestLikeNoneIsDeclinedForGood(t *testing.T) {
	w := newWorld(t, "", counting())
	replayed := w.replay(Outcome{}, func(a *app) {
		got := a.chat("hello")
		expect(t, "status", got.status, http.StatusBadRequest)
		expect(t, "retry", got.header.Get("X-Should-Retry"), "false")
	})
	holds(t, "diff", departs(t, replayed, record.RequestChanged).Diff, "hello")
}

func TestEqualRequestsGetTheirRepliesInOrderAndOnlyOnce(t *testing.T) {
	w := newWorld(t, "", counting())
	live := w.record(asking("poll", "poll", "poll"))
	expect(t, "live requests", w.calls.Load(), 3)
	clean(t, w.replay(live, func(a *app) {
		expect(t, "replies", a.ask("poll")+a.ask("poll")+a.ask("poll"), "reply 1reply 2reply 3")
	}))
	holds(t, "summary", departs(t, w.replay(live, asking("poll", "poll", "poll", "poll")), record.RequestChanged).Summary, "more often")
	departs(t, w.replay(live, asking("poll", "poll")), record.RecordingUnused)
}

func TestAnEndlessLoopRunsOutOfCopies(t *testing.T) {
	w := newWorld(t, "", counting())
	w.replay(w.record(asking("again")), func(a *app) {
		for range 100 {
			if a.chat("again").status != http.StatusOK {
				return
			}
		}
		t.Error("the loop was fed for ever")
	})
}

func TestParallelCallsMatchInAnyOrder(t *testing.T) {
	w := newWorld(t, "", counting())
	var prompts []string
	for i := range 24 {
		prompts = append(prompts, fmt.Sprint("part ", i%12))
	}
	live := w.record(asking(prompts...))
	var seen sync.Map
	clean(t, w.replay(live, func(a *app) {
		var calls sync.WaitGroup
		for i := range prompts {
			calls.Go(func() {
				got := a.ask(prompts[i])
				if _, twice := seen.LoadOrStore(got, true); twice || got != fmt.Sprint("reply ", i%12+1) && got != fmt.Sprint("reply ", i%12+13) {
					t.Errorf("%s got %s", prompts[i], got)
				}
			})
		}
		calls.Wait()
	}))
}

func TestACompressedReplySuitsAnyClient(t *testing.T) {
	const body = `{"choices":[{"message":{"content":"squeezed"}}]}`
	w := newWorld(t, "", func(w http.ResponseWriter, r *http.Request) {
		expect(t, "encodings asked for", r.Header.Get("Accept-Encoding"), "gzip")
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		_, _ = io.WriteString(zipped, body)
		_ = zipped.Close()
	})
	accepting := func(encodings string) func(*app) {
		return func(a *app) {
			got := a.post(chatURL, "{}", "Accept-Encoding", encodings)
			expect(t, "body", got.body+got.header.Get("Content-Encoding"), body)
		}
	}
	live := w.record(accepting("br, zstd, gzip"))
	expect(t, "text", live.Calls[0].Text, "squeezed")
	clean(t, w.replay(live, accepting("identity")))
}

func TestAStreamIsForwardedWhileItIsOpen(t *testing.T) {
	for name, contentType := range map[string]string{"events": "text/event-stream", "mislabelled": "text/plain"} {
		t.Run(name, func(t *testing.T) {
			read := make(chan struct{})
			w := newWorld(t, "", func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", contentType)
				_, _ = io.WriteString(w, chunk("first "))
				w.(http.Flusher).Flush()
				<-read
				writeStream(w, chunk("second"), lastChunk)
			})
			live := w.record(func(a *app) {
				opened := a.stream(chatURL, `{"stream":true}`)
				defer func() { _ = opened.Close() }()
				lines := bufio.NewReader(opened)
				holds(t, "the first event", must(lines.ReadString('\n')), "first")
				close(read)
				holds(t, "the rest", string(must(io.ReadAll(lines))), "second")
			})
			expect(t, "text", live.Calls[0].Text, "first second")
			expect(t, "cost without usage", live.Calls[0].Cost, nil)
		})
	}
}

func TestAStreamThatTheAppLeavesIsKeptAsFarAsItWent(t *testing.T) {
	w := newWorld(t, "", func(w http.ResponseWriter, r *http.Request) {
		writeStream(w, chunk("enough"))
		<-r.Context().Done()
	})
	readFirst := func(a *app) {
		opened := a.stream(chatURL, `{"stream":true}`)
		defer func() { _ = opened.Close() }()
		holds(t, "the first event", must(bufio.NewReader(opened).ReadString('\n')), "enough")
	}
	live := w.record(readFirst)
	clean(t, live)
	clean(t, w.replay(live, readFirst))
}

func TestMultipartBoundariesAreIgnored(t *testing.T) {
	w := newWorld(t, "", counting())
	upload := func(audio string) func(*app) {
		return func(a *app) {
			var body bytes.Buffer
			form := multipart.NewWriter(&body)
			_, _ = io.WriteString(must(form.CreateFormFile("file", "a.wav")), audio)
			_ = form.Close()
			a.post("${OPENAI_BASE_URL}/audio/transcriptions", body.String(), "Content-Type", form.FormDataContentType())
		}
	}
	live := w.record(upload("\xff\x00\x01"))
	expect(t, "the cost of a format that is not understood", live.Calls[0].Cost, nil)
	clean(t, w.replay(live, upload("\xff\x00\x01")))
	departs(t, w.replay(live, upload("\xff\x00\x02")), record.RequestChanged)
}

func TestAnotherSDKMatches(t *testing.T) {
	w := newWorld(t, "", counting())
	live := w.record(func(a *app) {
		a.post("${ANTHROPIC_BASE_URL}/v1/messages?b=2&a=1", `{"model": "m", "temperature": 1.0, "system": "caf\u00e9"}`, "User-Agent", "python/1")
	})
	live.Calls[0].Hash = "from an older version"
	clean(t, w.replay(live, func(a *app) {
		a.post("${ANTHROPIC_BASE_URL}/messages?a=1&b=2", `{"system":"café","temperature":1,"model":"m"}`, "User-Agent", "node/2", "X-Stainless-Retry-Count", "1")
	}))
}

func TestRequestsMatchExactlyWhenTheyAreEqual(t *testing.T) {
	r := newWorld(t, "", counting()).recorder()
	testkit.Property(t, func(t *rapid.T) {
		values := rapid.MapOfN(rapid.StringMatching(`[a-c]`), rapid.SampledFrom([]string{`"x"`, `"x "`, "9007199254740993", "9007199254740992", "null", "[1,2]", "[2,1]"}), 0, 3)
		a, b := values.Draw(t, "a"), values.Draw(t, "b")
		key := func(members map[string]string) matchable {
			var parts []string
			for name, value := range members {
				parts = append(parts, fmt.Sprintf("%q:%s", name, value))
			}
			return r.matchable(&record.Call{Request: record.Value("{" + strings.Join(parts, ",") + "}")}, nil)
		}
		if (key(a) == key(b)) != (fmt.Sprint(a) == fmt.Sprint(b)) {
			t.Fatalf("%v and %v", key(a), key(b))
		}
	})
}

func TestTemporaryFoldersAreNoChange(t *testing.T) {
	w := newWorld(t, "", func(w http.ResponseWriter, _ *http.Request) {
		writeStream(w, chunk("open /tmp/o"), chunk("ne/in/a.txt"), lastChunk)
	})
	run := func(plan Plan, folder string) (outcome Outcome, got string) {
		plan.Paths = map[string]string{"$HOLDFAST_IN": folder}
		return w.sample(plan, func(a *app) { got = a.ask("Read " + folder + "/a.txt") }), got
	}
	live, _ := run(Plan{}, "/tmp/one/in")
	expect(t, "stored text", live.Calls[0].Text, "open $HOLDFAST_IN/a.txt")
	replayed, got := run(Plan{Mode: Replay, Recorded: live.Calls}, "/tmp/two/in")
	clean(t, replayed)
	expect(t, "replayed text", got, "open /tmp/two/in/a.txt")
	expect(t, "hash", replayed.Calls[0].Hash, live.Calls[0].Hash)
}

func TestCallsAtStartUpBelongToEverySample(t *testing.T) {
	w := newWorld(t, "", counting())
	serve := func(mode Mode, recorded []record.Call, warmUp string) (last Outcome) {
		r := w.recorder()
		r.Expect(recorded)
		a := w.start(r, mode)
		a.chat(warmUp)
		for range 2 {
			s := r.Begin(Plan{Mode: mode, Recorded: recorded})
			a.line.Attach(s)
			a.chat("question")
			a.line.Attach(nil)
			last = s.End()
		}
		expect(t, "a call between samples", a.chat("late").status, http.StatusBadRequest)
		return last
	}
	live := serve(Live, nil, "warm up")
	expect(t, "parties", live.Calls[0].By+"|"+live.Calls[1].By, "setup|")
	clean(t, serve(Replay, live.Calls, "warm up"))
	departs(t, serve(Replay, live.Calls, "warm down"), record.RequestChanged)
}
