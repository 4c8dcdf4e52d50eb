package process

import (
	"bytes"
	"os"
	"strconv"
)

// Computing reports whether the program is using or waiting for a processor right now. Only Linux says, and elsewhere it
// is false.
func (p *Process) Computing() bool {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(p.id) + "/stat")
	return bytes.Contains(stat, []byte(") R "))
}
