package driver

import (
	"errors"
	"sync"
)

// A Pool lends native queues to transfers, so that a short copy never waits
// behind a long one.
type Pool struct {
	Create  func() (uintptr, error)
	Destroy func(uintptr) error

	mu   sync.Mutex
	idle []uintptr
}

// With calls use with a queue that nothing else is using.
func (p *Pool) With(use func(queue uintptr) error) error {
	queue, err := p.take()
	if err != nil {
		return err
	}
	err = use(queue)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, queue)
	return err
}

func (p *Pool) take() (uintptr, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return p.Create()
	}
	queue := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return queue, nil
}

// Close destroys the queues, none of which may be in use.
func (p *Pool) Close() (err error) {
	for _, queue := range p.idle {
		err = errors.Join(err, p.Destroy(queue))
	}
	p.idle = nil
	return err
}
