package store

import (
	"errors"
	"fmt"
	"maps"
	"sync"
	"testing"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/stats"
)

var march = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

func take(s *Store, reports ...*record.Item) error {
	return s.TakeItems(func(in *Intake) error {
		_, err := in.Add(reports)
		return err
	})
}

func TestCountsFollowTheItemsOfRacingWriters(t *testing.T) {
	eachDatabase(t, func(t *testing.T, open func(string) *Store) {
		var writers sync.WaitGroup
		for seed := range uint64(3) {
			s, random := open("a"), stats.NewRand(seed)
			writers.Go(func() {
				for range 10 {
					reports := make([]*record.Item, 10)
					for i := range reports {
						reports[i] = &record.Item{
							ID: fmt.Sprint(random.IntN(40)), Time: march.AddDate(0, 0, random.IntN(30)), Route: []string{"", "x", "y"}[random.IntN(3)],
							Outcome: []record.Outcome{"", record.OK, record.Override}[random.IntN(3)],
						}
					}
					if err := take(s, reports...); err != nil {
						t.Error(err)
					}
				}
			})
		}
		writers.Wait()
		s, want := open("a"), map[record.ItemKind]int{}
		for item, err := range s.Items() {
			check(t, err)
			want[item.Kind()]++
		}
		if got, err := s.ItemCounts(); err != nil || len(want) == 0 || !maps.Equal(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	})
}

func TestAnIntakeThatFailsLeavesNothing(t *testing.T) {
	eachDatabase(t, func(t *testing.T, open func(string) *Store) {
		s, stop := open("a"), errors.New("stop")
		err := s.TakeItems(func(in *Intake) error {
			_, err := in.Add([]*record.Item{{ID: "a", Time: march}})
			return errors.Join(err, stop)
		})
		if item, unread := s.Item("a"); !errors.Is(err, stop) || item != nil || unread != nil {
			t.Errorf("got %v, %v, %v", item, err, unread)
		}
	})
}

func TestGradesAreOfOneRubricAndOfTheItemAsItStands(t *testing.T) {
	eachDatabase(t, func(t *testing.T, open func(string) *Store) {
		s := open("a")
		check(t, take(s, &record.Item{ID: "a", Time: march}, &record.Item{ID: "b", Time: march}, &record.Item{ID: "c", Time: march}))
		check(t, s.SaveItemGrades("old", []record.ItemGrade{{Item: "a", Status: record.Fail}}))
		check(t, s.SaveItemGrades("new", []record.ItemGrade{{Item: "a", Status: record.Pass}, {Item: "b"}, {Item: "c"}}))
		check(t, take(s, &record.Item{ID: "a", Outcome: record.Complaint}, &record.Item{ID: "b", Output: `"other"`}))
		check(t, s.TakeItems(func(in *Intake) error {
			_, err := in.Remove("c")
			return err
		}))
		for rubric, want := range map[string]record.Status{"": record.Pass, "old": record.Fail} {
			if grades, err := s.ItemGrades(rubric); err != nil || len(grades) != 1 || grades[0].Status != want {
				t.Errorf("under %q: got %v, %v", rubric, grades, err)
			}
		}
	})
}

func TestAPlainItemIsEncodedAsAnyOther(t *testing.T) {
	for _, item := range []*record.Item{{}, {Input: `{"a":1}`, Output: `"x"`, Corrected: "2", Other: "[]", Route: `a"b`, Value: new(1e21)}} {
		if got, _ := encodeItem(item); record.Value(got).Canonical() != record.ValueOf(item).Canonical() {
			t.Errorf("got %s", got)
		}
	}
}
