package recorder

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"holdfast/internal/record"
	"holdfast/internal/wire"
)

// try is one attempt at a call.
type try struct {
	call   record.Call
	header http.Header
	body   []byte // as it came, credentials and all: the app gets this, and the store gets call

	failed   bool // through the upstream's trouble
	final    bool // and another try cannot help
	streamed bool // the app already has some of it
	broken   bool // the connection failed

	lastPiece time.Time // of a stream: the app may make its next call before we see the end
}

// forward makes an HTTP call for real, and gives the app the last reply.
func (s *Session) forward(ctx context.Context, x *exchange) record.Call {
	t := s.persist(ctx, x, s.attempt)
	t.finish(x.client)
	return t.call
}

// persist repeats a call while the upstream's trouble may pass, keeps every try, and returns the last.
func (s *Session) persist(ctx context.Context, x *exchange, attempt func(context.Context, *exchange) *try) *try {
	retry := retries{health: s.recorder.healthOf(x.upstream), firstDelay: s.recorder.firstDelay}
	for delay := time.Duration(0); ; {
		delay = max(delay, retry.pause())
		heldBack := delay > 0
		for delay > 0 && s.sleep(ctx, delay) {
			delay = retry.pause()
		}
		began := time.Now()
		t := s.judged(ctx, x, attempt)
		if t.call.Error == abandoned && s.outlastedApp(x, heldBack && !t.streamed) {
			t.call.Error, t.call.Transient, t.failed, t.final = "the app stopped waiting for it", true, true, true
		}
		t.call.LatencyMS = milliseconds(cmp.Or(t.lastPiece, time.Now()).Sub(began))
		s.keepReal(&t.call)
		again := false
		if t.failed && !t.final && !t.streamed {
			delay, again = retry.failed(t.call.Status, wire.RetryDelay(t.header, t.call.Response))
		}
		switch {
		case again:
			s.clock.lose(began, time.Now())
			continue
		case t.failed:
			s.noteOutage(x.call.Hash, describeFailure(&t.call))
		case !t.call.Transient:
			retry.succeeded()
		}
		return t
	}
}

// An app that leaves a call on purpose does so soon after it began, or after a piece of its stream.
const deliberateWithin = 500 * time.Millisecond

// outlastedApp reports whether an app abandoned a call because of the upstream: its own time-out came during a silence or
// a back-off. What it answers then says nothing about it.
func (s *Session) outlastedApp(x *exchange, heldBack bool) bool {
	return x.call.Role != UnderTest && !s.clock.ranOut.Load() && (heldBack || x.quiet.length() > deliberateWithin)
}

// judged makes one try under the rules of the call's role: our own tool's failures are ours to be judged on, and a side
// effect must not happen twice.
func (s *Session) judged(ctx context.Context, x *exchange, attempt func(context.Context, *exchange) *try) *try {
	ours := x.call.Role == UnderTest
	if !ours {
		s.clock.await(x)
		defer s.clock.answered(x)
	}
	t := attempt(ctx, x)
	t.failed = t.failed && !ours
	t.final = t.final || x.call.Role == SideEffects
	t.call.Transient = t.call.Transient || t.failed
	return t
}

// sleep waits off the sample's clock, and reports whether the whole time passed.
func (s *Session) sleep(ctx context.Context, delay time.Duration) bool {
	s.clock.lose(time.Now(), time.Now().Add(delay))
	select {
	case <-time.After(delay):
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *Session) attempt(ctx context.Context, x *exchange) *try {
	t := &try{call: x.call}
	status, err := t.fetch(ctx, s.recorder.transport, x)
	var reply wire.Reply
	if status != 0 {
		reply = s.recorder.setReply(&t.call, status, t.header, t.body)
	}
	whole := status != 0 && !reply.Cut && (err == nil || t.streamed && (x.call.Kind == record.ModelCall && x.call.Format != ""))
	switch {
	case whole:
		denied := x.call.Kind == record.ModelCall && wire.Denied(status, t.call.Response)
		passing := reply.Transient && (x.call.Kind == record.ModelCall || status != http.StatusConflict)
		t.failed, t.final = denied || passing, denied
		if denied {
			t.call.Error += "; check " + wire.ProviderNamed(x.call.Provider).KeyVars[0]
		}
	case ctx.Err() != nil:
		// An app may stop reading a stream on purpose, and then what it read is the recording.
		t.call.Error, t.call.Transient = abandoned, !t.streamed
	default:
		t.failed, t.broken, t.final = true, err != nil, hopeless(err)
		t.call.Error = s.recorder.Scrub(cmp.Or(err, errors.New("the reply was cut short")).Error())
	}
	return t
}

const abandoned = "the call was abandoned before its reply ended"

var errUnsendable = errors.New("the call cannot be made")

// hopeless reports whether an error would only happen again.
func hopeless(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || errors.Is(err, errUnsendable)
}

// fetch sends the request and reads the reply, passing a stream on as it arrives. The status is 0 when none came.
func (t *try) fetch(ctx context.Context, transport http.RoundTripper, x *exchange) (status int, err error) {
	request, err := x.outgoing(ctx)
	if err != nil {
		return 0, fmt.Errorf("%w: %w", errUnsendable, err)
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	t.header = response.Header
	body := bytes.NewBuffer(make([]byte, 0, min(max(response.ContentLength, 0), 1<<20)+bytes.MinRead))
	from := io.LimitReader(response.Body, maxBody+1)
	streams := wire.IsStream(t.header.Get("Content-Type")) || x.client != nil && response.ContentLength < 0 && asksForStream(&x.call)
	if streams && response.StatusCode == http.StatusOK {
		from = io.TeeReader(from, relay{t, x})
	}
	_, err = body.ReadFrom(from)
	if t.body = body.Bytes(); len(t.body) > maxBody {
		return 0, fmt.Errorf("%w: its reply is over %d MiB", errUnsendable, maxBody>>20)
	}
	return response.StatusCode, err
}

func (x *exchange) outgoing(ctx context.Context) (*http.Request, error) {
	if x.upstream == "" {
		return nil, errors.New("set " + x.addressVar)
	}
	request, err := http.NewRequestWithContext(ctx, x.call.Method, x.url, bytes.NewReader(x.body))
	if err != nil {
		return nil, err
	}
	request.Header = x.header
	if user := request.URL.User; user != nil && x.header.Get("Authorization") == "" {
		password, _ := user.Password()
		request.Header = x.header.Clone()
		request.SetBasicAuth(user.Username(), password)
	}
	if x.sign != nil {
		err = x.sign(request, x.body)
	}
	return request, err
}

// relay passes a stream to the app piece by piece. Until the first piece, the call can still be tried again unseen.
type relay struct {
	*try
	x *exchange
}

func (r relay) Write(piece []byte) (int, error) {
	r.x.quiet.reset()
	r.lastPiece = time.Now()
	w := r.x.client
	if w == nil {
		return len(piece), nil
	}
	if !r.streamed {
		r.streamed = true
		copyHeaders(w, r.header)
	}
	_, _ = w.Write(piece) // when the app has gone, its request's context ends the call
	_ = http.NewResponseController(w).Flush()
	return len(piece), nil
}

func copyHeaders(w http.ResponseWriter, from http.Header) {
	maps.Copy(w.Header(), from)
	for _, name := range hopHeaders {
		w.Header().Del(name)
	}
	w.Header().Del("Alt-Svc")
}

// finish gives the app whatever it does not have yet.
func (t *try) finish(w http.ResponseWriter) {
	switch {
	case w == nil:
	case t.streamed && t.broken:
		panic(http.ErrAbortHandler) // net/http's way to break the app's connection, as ours was broken
	case t.streamed:
	case t.call.Status == 0 || t.broken || t.failed && t.call.Status < http.StatusBadRequest:
		writeUnreachable(w, &t.call)
	default:
		copyHeaders(w, t.header)
		writeWhole(w, t.call.Status, t.body)
	}
}

// awsSigner signs for the upstream, since an app's own signature covers the recorder's address. It is nil without credentials.
func awsSigner(env wire.Env, region string) func(*http.Request, []byte) error {
	credentials := aws.Credentials{AccessKeyID: env["AWS_ACCESS_KEY_ID"], SecretAccessKey: env["AWS_SECRET_ACCESS_KEY"], SessionToken: env["AWS_SESSION_TOKEN"]}
	if !credentials.HasKeys() {
		return nil
	}
	return func(request *http.Request, body []byte) error {
		request.Header = request.Header.Clone()
		for _, stale := range []string{"Authorization", "X-Amz-Date", "X-Amz-Security-Token", "Content-Length"} {
			request.Header.Del(stale)
		}
		sum := sha256.Sum256(body)
		return v4.NewSigner().SignHTTP(request.Context(), credentials, request, hex.EncodeToString(sum[:]), "bedrock", region, time.Now())
	}
}
