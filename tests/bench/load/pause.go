package main

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// measurePause keeps one record in flight to each partition until standard input ends, and gives
// the longest wait for an acknowledgement. It prints "ready" on standard error once it measures.
func measurePause(ctx context.Context) figures {
	const retryAfter = 10 * time.Millisecond
	const unmeasured = 200 // records for each partition, which open the connections
	var ready, writers sync.WaitGroup
	var ending atomic.Bool
	longest := make([]time.Duration, *partitions)
	for partition := range longest {
		// A client each, so that one partition's back-off does not hold up another's records.
		client := connect(kgo.ProducerLinger(0), kgo.RecordPartitioner(kgo.ManualPartitioner()),
			kgo.MetadataMinAge(retryAfter),
			kgo.RetryBackoffFn(func(int) time.Duration { return retryAfter }))
		defer client.Close()
		send := func() time.Duration {
			time.Sleep(2 * time.Millisecond)
			record := &kgo.Record{Partition: int32(partition), Value: make([]byte, *valueBytes)}
			start := time.Now()
			check(client.ProduceSync(ctx, record).FirstErr())
			return time.Since(start)
		}
		ready.Add(1)
		writers.Go(func() {
			for range unmeasured {
				send()
			}
			ready.Done()
			ready.Wait()
			for last := false; !last; {
				last = ending.Load()
				longest[partition] = max(longest[partition], send())
			}
		})
	}
	ready.Wait()
	<-announceReady().Done()
	ending.Store(true)
	writers.Wait()
	return figures{"seconds": slices.Max(longest).Seconds()}
}
