package suite

import (
	"errors"
	"fmt"
)

// maxFaults is how many faults are reported at once.
const maxFaults = 20

// faults gathers errors, so that one look at a suite shows all that is wrong with it.
type faults []error

func (f *faults) add(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, inner := range joined.Unwrap() {
			f.add(inner)
		}
	} else if err != nil && !f.full() {
		*f = append(*f, err)
	}
}

// full reports that reading further is wasted: finding a fault's line can mean parsing its file again.
func (f *faults) full() bool { return len(*f) > maxFaults }

func (f *faults) err() error {
	if f.full() {
		(*f)[maxFaults] = fmt.Errorf("stopped after %d faults: mend these and try again", maxFaults)
	}
	return errors.Join(*f...)
}
