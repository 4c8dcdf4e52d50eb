package recorder

import (
	"fmt"
	"maps"
	"slices"

	"holdfast/internal/record"
)

// runs reports whether a tool with a role is called for real whatever was recorded.
func (c *Config) runs(role string, mode Mode) bool {
	switch role {
	case UnderTest:
		return true
	case Frozen:
		return mode == Live || c.LiveTools
	}
	return mode == Live && c.AllowSideEffects
}

// mayRun reports whether any request can reach a tool itself. In a live run that is so even for a server with side
// effects, which must still say what tools it has.
func (l *Line) mayRun(t *tool) bool {
	config := &l.recorder.config
	return l.mode == Live || slices.ContainsFunc(t.allRoles(), func(role string) bool {
		return config.runs(role, l.mode) || role == SideEffects && l.mode == LiveModel && config.AllowSideEffects
	})
}

func (t *tool) allRoles() []string { return append(slices.Collect(maps.Values(t.Roles)), t.Role) }

// WithholdsSideEffects reports whether a live run has calls that it will not send, and so has a use for recordings.
func (r *Recorder) WithholdsSideEffects() bool {
	return !r.config.AllowSideEffects && slices.ContainsFunc(r.tools.all, func(t *tool) bool { return slices.Contains(t.allRoles(), SideEffects) })
}

// UnseenSideEffects names the tools with side effects that are known only by their address and are not among those
// called. Either nothing needs them, or the app reaches them with a client that passes the recorder by.
func (r *Recorder) UnseenSideEffects(called map[string]bool) (names []string) {
	for _, t := range r.tools.all {
		if (t.base != nil || len(t.Host) > 0) && t.Env == "" && slices.Contains(t.allRoles(), SideEffects) && !called[t.Name] {
			names = append(names, t.Name)
		}
	}
	return names
}

// standIn answers a tool call from a stub or the recording, or refuses it, and keeps it. It reports false when the tool
// must be called for real.
func (s *Session) standIn(call *record.Call) bool {
	s.stamp(call)
	r := s.recorder
	switch {
	case s.stub(call):
		s.holdStub(call)
	case r.config.runs(call.Role, s.plan.Mode):
		return false
	case s.plan.Mode == Replay:
		*call = s.withPaths(s.replay(*call))
		return true
	default:
		if recorded := s.recorded(r.matchable(call, r.volatile)); recorded != nil {
			copyReply(call, recorded)
			break
		}
		if call.Role == SideEffects && r.config.AllowSideEffects {
			return false
		}
		decline(call, unanswerable(call))
		s.noteRefusal(call.Error)
	}
	s.keep(call)
	*call = s.withPaths(*call)
	return true
}

func unanswerable(call *record.Call) string {
	if call.Role == SideEffects {
		return fmt.Sprintf("%s has side effects, so nothing was sent: stub it in the case's `tools`, or use --allow-side-effects", subject(call))
	}
	return fmt.Sprintf("%s is frozen, and has no recording of this request: use --live-tools, or stub it in the case's `tools`", subject(call))
}

// holdStub uses up a stubbed call's recording. A stub answers any request, so the checks still decide when one has
// changed; but if they pass, the sample is stale.
func (s *Session) holdStub(call *record.Call) {
	if s.plan.Mode != Replay {
		return
	}
	key := s.recorder.matchable(call, s.recorder.volatile)
	if s.recorded(key) != nil {
		return
	}
	mismatch := newCall(call, key)
	if near := s.tape.nearest(call, key); near != nil {
		mismatch = near.changedTo(key)
	}
	mismatch.Kind = record.RecordingUnused
	s.noteMismatch(mismatch)
}

// keepReal keeps a call that was made for real, and notes a tool's answer that is not the recorded one.
func (s *Session) keepReal(call *record.Call) {
	s.hidePaths(call)
	s.keep(call)
	if call.Kind != record.ToolCall || call.Transient || s.plan.Mode == Live {
		return
	}
	key := s.recorder.matchable(call, s.recorder.volatile)
	recorded := s.recorded(key)
	if recorded == nil {
		s.tape.nearest(call, key) // takes the place of the request that it was, which is then not missed
		return
	}
	if was, is := s.recorder.answerLines(recorded), s.recorder.answerLines(call); !slices.Equal(was, is) {
		s.noteMismatch(record.Mismatch{
			Kind: record.ToolAnswered, Summary: fmt.Sprintf("tool %s answered differently from its recording", subject(call)), Diff: diff(was, is),
		})
	}
}

// answerLines lays out a tool's answer for comparing.
func (r *Recorder) answerLines(call *record.Call) []line {
	answer := record.String(call.Response).Parsed()
	if call.Provider == viaMCP {
		answer = withoutMeta(answer)
	}
	lines := valueLines("", "", "", r.comparable(answer, r.volatile))
	if call.Error != "" || call.Provider == viaHTTP {
		lines = append(lines, line{"status", fmt.Sprint("status ", call.Status)})
	}
	return lines
}
