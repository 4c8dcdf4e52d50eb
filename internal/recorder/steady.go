package recorder

import "holdfast/internal/record"

// Steady returns a call's request as replay matches it: canonical, and without its volatile text.
func (r *Recorder) Steady(call *record.Call) record.Value { return r.matchable(call, r.volatile).body }
