package compare

import (
	"slices"
	"strings"

	"holdfast/internal/metric"
)

// StillVersions is how many versions of a system a metric must sit through before it is flagged.
const StillVersions = 5

// FlagUnmoved notes the metrics that have one value in this comparison and in each of the latest versions, newest first.
func (r *Result) FlagUnmoved(versions []map[string]*float64) {
	if len(versions) < StillVersions {
		return
	}
	var named []string
	for _, m := range r.Metrics {
		if m.P == nil || m.Direction != Flat || !isStill(m.Name, versions[:StillVersions]) {
			continue
		}
		r.Unmoved = append(r.Unmoved, m.Name)
		// A check's count of findings says nothing more once its pass rate is named.
		if check, isCount := strings.CutSuffix(m.Name, "."+metric.Findings); !isCount || len(named) == 0 || named[len(named)-1] != check+"."+metric.PassRate {
			named = append(named, m.Name)
		}
	}
	if len(named) > 0 {
		r.Warnf("not moved across %d different versions, so it may be measuring the wrong stage: %s", StillVersions, ListOf(named, 8))
	}
}

func isStill(name string, versions []map[string]*float64) bool {
	return !slices.ContainsFunc(versions, func(metrics map[string]*float64) bool {
		return metrics[name] == nil || snap(*metrics[name]-*versions[0][name]) != 0
	})
}
