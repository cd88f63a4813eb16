package gpu

import "github.com/kerngen/kerngen/gen/gpu/internal/core"

// These let package launch inside the types without exporting anything.
func init() {
	core.QueueOf = func(queue any) *core.Queue {
		q, _ := queue.(Queue)
		return queueOf(q)
	}
	core.ViewOf = func(buffer any) *core.View { return buffer.(interface{ view() *core.View }).view() }
	core.BatchOf = func(batch any) *core.Batch { return batch.(interface{ batch() *core.Batch }).batch() }
}
