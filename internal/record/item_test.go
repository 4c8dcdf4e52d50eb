package record

import (
	"testing"
	"time"

	"holdfast/internal/testkit"

	"pgregory.net/rapid"
)

func TestAddingTheSameReportsTwiceChangesNothing(t *testing.T) {
	report := rapid.Custom(func(t *rapid.T) *Item {
		return &Item{
			Time:      rapid.SampledFrom([]time.Time{{}, time.Unix(1e9, 0), time.Unix(1.1e9, 0), time.Unix(1.2e9, 0)}).Draw(t, "time"),
			Outcome:   rapid.SampledFrom([]Outcome{"", OK, Override, Complaint}).Draw(t, "outcome"),
			Output:    rapid.SampledFrom([]Value{"", "1", "2"}).Draw(t, "output"),
			Corrected: rapid.SampledFrom([]Value{"", "3", "4"}).Draw(t, "corrected"),
		}
	})
	testkit.Property(t, func(t *rapid.T) {
		reports := rapid.SliceOfN(report, 1, 5).Draw(t, "reports")
		once, _ := Merged(nil, reports)
		if once == nil {
			return
		}
		if twice, changes := Merged(once, rapid.Permutation(reports).Draw(t, "again")); !twice.Equal(once) || changes > 0 {
			t.Fatalf("%+v became %+v", once, twice)
		}
	})
}

func TestTheLatestOutcomeWinsInAnyOrder(t *testing.T) {
	reports := []*Item{{Time: time.Unix(1e9, 0)}, {Time: time.Unix(1.1e9, 0), Outcome: OK}, {Time: time.Unix(1.2e9, 0), Outcome: Complaint}, {Time: time.Unix(1.3e9, 0)}}
	testkit.Property(t, func(t *rapid.T) {
		if item, _ := Merged(nil, rapid.Permutation(reports).Draw(t, "order")); item.Outcome != Complaint || item.Time.Unix() != 1e9 {
			t.Fatalf("got %+v", item)
		}
	})
}
