package upkeep

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"holdfast/internal/record"
	"holdfast/internal/stats"
	"holdfast/internal/testkit"
)

var today = time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)

func itemsOf(items []*record.Item) Items {
	return func(yield func(*record.Item, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

// renewals are structured inputs from one template, a day apart over 200 days, with values from 1,000 to 2,000.
func renewals(count int) (items []*record.Item) {
	random := stats.NewRand(1)
	for i := range count {
		items = append(items, &record.Item{
			ID: fmt.Sprint("r", i), Time: today.AddDate(0, 0, -i%200), Outcome: record.OK, Value: new(1000 + 1000*random.Float64()),
			Input: record.ValueOf(map[string]any{"customer": fmt.Sprint("Firm ", i), "plan": []string{"basic", "pro"}[i%2], "seats": 5 + random.IntN(50)}),
		})
	}
	return items
}

func TestPickFindsWhatWasPlanted(t *testing.T) {
	items := renewals(3000)
	for id, input := range map[string]record.Value{
		"no-plan": `{"customer":"A","seats":9}`, "rare-plan": `{"customer":"B","plan":"legacy","seats":9}`, "negative": `{"customer":"C","plan":"pro","seats":-4}`,
		"extra": `{"customer":"D","plan":"pro","seats":9,"coupon":"x"}`, "r0": items[7].Input,
	} {
		items = append(items, &record.Item{ID: "odd-" + id, Time: today, Value: new(1100.0), Input: input})
	}
	items[150].Value = new(1e6) // too old
	for i := range 30 {
		items = append(items, &record.Item{
			ID: fmt.Sprint("retry", i), Time: today, Value: new(5000.0), Outcome: record.Override, Corrected: "1",
			Input: record.Value(fmt.Sprintf(`{"customer":"Northern Rail Freight and Haulage, attempt %d","plan":"pro","seats":50}`, i)),
		})
		items[20+i].Outcome, items[20+i].Corrected = record.Override, "2"
	}
	wanted := map[string]int{HighValue: 10, Corrected: 10, Routine: 10, Adversarial: 10}
	choices, warnings, err := Pick(itemsOf(items), wanted, nil, today)
	if err != nil || len(choices) != 40 || warnings != nil {
		t.Fatalf("got %d choices, %v, %v", len(choices), warnings, err)
	}
	buckets, retries := map[string]string{}, 0
	for _, choice := range choices {
		item := items[slices.IndexFunc(items, func(item *record.Item) bool { return item.ID == choice.Item })]
		if buckets[choice.Item] = choice.Bucket; strings.HasPrefix(choice.Item, "retry") {
			retries++
		}
		if choice.Bucket == HighValue && (*item.Value < 1980 || item.Time.Before(today.AddDate(0, 0, -90))) ||
			choice.Bucket == Routine && (*item.Value < 1350 || *item.Value > 1650 || item.Outcome != record.OK) || choice.Bucket == Corrected && item.Corrected == "" {
			t.Errorf("%+v is %+v", choice, item)
		}
	}
	for _, id := range []string{"odd-no-plan", "odd-rare-plan", "odd-negative", "odd-extra"} {
		if buckets[id] != Adversarial {
			t.Errorf("%s is not among the odd ones", id)
		}
	}
	if retries != 1 || (buckets["odd-r0"] == "") == (buckets["r7"] == "") {
		t.Errorf("got %v", choices)
	}
	slices.Reverse(items)
	if again, _, _ := Pick(itemsOf(items), wanted, nil, today); !slices.Equal(again, choices) {
		t.Error("the order of the items changed the choice")
	}
}

func TestFailuresAreSortedByTheWordsThatSetThemApart(t *testing.T) {
	var items []*record.Item
	for i := range 600 {
		item := &record.Item{ID: fmt.Sprint(i), Time: today, Input: record.String(fmt.Sprintf("Please track parcel %d for me", i))}
		if i%20 < 2 {
			item.Outcome = record.Complaint
			item.Input = record.String(fmt.Sprintf("Please %s %d for me", []string{"reverse chargeback", "translate contract"}[i%20], i))
		}
		items = append(items, item)
	}
	var l Lint
	cases := []*record.Case{{ID: "a", Input: `"Please track parcel 5 for me"`}, {ID: "b", Input: `"Translate this letter"`}}
	if err := l.FindUncovered(itemsOf(items), today, nil, cases); err != nil || len(l.Findings) != 1 ||
		!strings.HasPrefix(l.Findings[0].Message, "30 of 60 failures mention chargeback, reverse, such as") {
		t.Errorf("got %+v, %v", l.Findings, err)
	}
}

func TestDamageChangesAnOutputAndAFigureKeepsItsForm(t *testing.T) {
	leaf := rapid.OneOf(rapid.Float64().AsAny(), rapid.Int().AsAny(), rapid.StringMatching(`[a-c 0-9.,$"\x01]{1,12}`).AsAny())
	testkit.Property(t, func(t *rapid.T) {
		output := record.ValueOf(rapid.OneOf(leaf, rapid.MapOfN(rapid.StringMatching(`k[0-9]`), leaf, 1, 4).AsAny()).Draw(t, "output"))
		for _, damage := range Damages([]*record.Sample{{Output: output}, {Output: `"another"`}}, 0) {
			got := damage.Sample.Output
			if _, err := record.ParseValue([]byte(got)); err != nil || got == output || damage.Kind == Figure && output.IsObject() && shapeOf(got) != shapeOf(output) {
				t.Fatalf("%s: %s became %s", damage.Kind, output, got)
			}
		}
	})
}

func BenchmarkLint(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		var cases []*record.Case
		for _, item := range renewals(count) {
			cases = append(cases, CaseOf(item))
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				NewLint(cases, today)
			}
		})
	}
}
