package metric

import "holdfast/internal/record"

// Join pools frames. A case's samples follow one another in the frames' order, and the newest frame describes the case.
func Join(frames []*Frame) *Frame {
	if len(frames) == 1 {
		return frames[0]
	}
	joined, places := &Frame{Pools: map[string]func([]record.Observation) record.Pool{}}, map[string]int{}
	for _, frame := range frames {
		for check, build := range frame.Pools {
			joined.Pools[check] = build
		}
		for i, c := range frame.Cases {
			place, known := places[c.ID]
			if !known {
				place, places[c.ID] = len(joined.Cases), len(joined.Cases)
				joined.Cases, joined.Samples = append(joined.Cases, nil), append(joined.Samples, nil)
			}
			joined.Cases[place], joined.Samples[place] = c, append(joined.Samples[place], frame.Samples[i]...)
		}
	}
	return joined
}

// First returns the frame of each case's first samples, up to a limit.
func (f *Frame) First(limit int) *Frame {
	first := &Frame{Cases: f.Cases, Samples: make([][]*record.Score, len(f.Samples)), Pools: f.Pools}
	for i, samples := range f.Samples {
		first.Samples[i] = samples[:min(limit, len(samples))]
	}
	return first
}
