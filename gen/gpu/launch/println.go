package launch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
)

// A Print is a call of println: a format for package fmt, and the types of its values.
type Print struct {
	Format string
	Types  []string
}

// LogWords is the length of the zeroed uint32 table in which a launch leaves its lines. The first word counts those
// that lines have asked for. A line is 1 plus its place in Prints, and then each value in one word, or two with the low first.
const LogWords = 16 << 10

// launchPrinting gives the launch a log, and has that printed once it is done.
func (p *program) launchPrinting(q *core.Queue, elementType string, args []Arg, to io.Writer) error {
	if q == nil || q.Prepares {
		return p.submit(q, elementType, append(slices.Clip(args), Arg{}))
	} else if q.IsRecording() {
		return unsupported("calls println, and so cannot be part of a sequence")
	}
	log, err := q.Alloc(LogWords, 4)
	if err == nil {
		if err = p.submit(q, elementType, append(slices.Clip(args), Arg{view: &log})); err != nil {
			err = errors.Join(err, log.Free())
		}
	}
	if err != nil {
		return err
	}
	q.Afterwards(&log, func(data []byte) {
		_, _ = to.Write(p.lines(unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/4))) // as for Go's println, a failure has no one to go to
	})
	return nil
}

func (k *Kernel) lines(log []uint32) []byte {
	if len(log) == 0 {
		return nil
	}
	var text bytes.Buffer
	asked, log := log[0], log[1:]
	next := func(words int) (bits uint64) {
		for i := range words {
			bits, log = bits|uint64(log[0])<<(32*i), log[1:]
		}
		return bits
	}
	for len(log) > 0 && log[0] != 0 {
		line := k.Prints[next(1)-1]
		values := make([]any, len(line.Types))
		for i, name := range line.Types {
			values[i] = decode(name, next)
		}
		fmt.Fprintf(&text, line.Format+"\n", values...)
	}
	if asked >= LogWords {
		fmt.Fprintf(&text, "%s: further lines were cut, as a launch has room for %d KiB of values\n", k.Name, LogWords*4>>10)
	}
	return text.Bytes()
}

// decode knows integers only by their sign and by 32 or 64 bits.
func decode(name string, next func(words int) uint64) any {
	switch name {
	case "bool":
		return next(1) != 0
	case "int32":
		return int32(next(1))
	case "uint32":
		return next(1)
	case "int64":
		return int64(next(2))
	case "float32":
		return math.Float32frombits(uint32(next(1)))
	case "float64":
		return math.Float64frombits(next(2))
	case "complex64":
		return complex(decode("float32", next).(float32), decode("float32", next).(float32))
	case "complex128":
		return complex(decode("float64", next).(float64), decode("float64", next).(float64))
	}
	return next(2)
}
