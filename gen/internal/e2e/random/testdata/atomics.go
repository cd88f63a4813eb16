package plain

import "sync/atomic"

var (
	atomicLoad           = atomic.LoadUint32
	atomicStore          = atomic.StoreUint32
	atomicAdd            = atomic.AddUint32
	atomicSwap           = atomic.SwapUint32
	atomicAnd            = atomic.AndUint32
	atomicOr             = atomic.OrUint32
	atomicCompareAndSwap = atomic.CompareAndSwapUint32
)
