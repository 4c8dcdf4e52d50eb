package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/recorder"
)

const (
	callsShown  = 100
	callsOpened = 12 // whose texts are in the page; the others link to theirs
)

// timeline is a sample's model and tool calls, and then its judges'.
type timeline struct {
	Calls  []callView
	Hidden int
}

type callView struct {
	*record.Call
	Name           string
	Start, Length  float64 // as shares of the sample's time
	Request, Reply excerpt
}

func callsOf(graded record.Graded) []record.Call {
	return slices.Concat(graded.Sample.Calls, graded.Grade.Calls)
}

func newTimeline(graded record.Graded, whole func(part string) link) timeline {
	end := 0.0
	for _, call := range graded.Sample.Calls {
		end = max(end, call.StartMS+call.LatencyMS)
	}
	calls, shown := head(callsOf(graded), callsShown)
	t := timeline{Hidden: shown.Total - shown.Last}
	for i := range calls {
		call, place := &calls[i], strconv.Itoa(i+1)
		view := callView{Call: call, Name: callName(call), Request: excerpt{More: whole("request-" + place)}, Reply: excerpt{More: whole("reply-" + place)}}
		if i < callsOpened {
			view.Request, view.Reply = excerptOf(requestText(call), nil, view.Request.More), excerptOf(replyText(call), nil, view.Reply.More)
		}
		if end > 0 && i < len(graded.Sample.Calls) {
			const thinnest = 0.01
			view.Start, view.Length = min(call.StartMS/end, 1-thinnest), max(call.LatencyMS/end, thinnest)
		}
		t.Calls = append(t.Calls, view)
	}
	return t
}

func callName(call *record.Call) string {
	switch {
	case call.Opinion != nil && cmp.Or(call.Opinion.Part, call.Opinion.Check) != record.ByJudge:
		return cmp.Or(call.Opinion.Part, call.Opinion.Check)
	case call.Kind == record.ToolCall && len(call.ToolCalls) > 0:
		return call.ToolCalls[0].Name
	}
	return cmp.Or(call.Tool, call.Model, call.Path)
}

func requestText(call *record.Call) string {
	if len(call.Request) > laidOutBytes {
		return call.Request.Text()
	}
	return strings.TrimSuffix(recorder.Layout(call.Request), "\n")
}

func replyText(call *record.Call) string {
	text := call.Text
	for _, use := range call.ToolCalls {
		if call.Kind == record.ModelCall {
			text = strings.TrimPrefix(text+"\n"+use.Name+"("+use.Arguments.Text()+")", "\n")
		}
	}
	if text == "" && call.Binary {
		return "(not text)"
	}
	return cmp.Or(text, call.Response)
}
