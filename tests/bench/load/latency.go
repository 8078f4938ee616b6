package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sys/unix"
)

// measureLatency sends at a steady rate, and times each record from send to receipt. Without a
// count of records it goes on until standard input ends.
func measureLatency(ctx context.Context) figures {
	producer, consumer := connect(kgo.ProducerLinger(0)), connectConsumer()
	defer producer.Close()
	defer consumer.Close()
	// The first record opens the connections, and is not counted.
	check(producer.ProduceSync(ctx, kgo.StringRecord("")).FirstErr())
	poll(ctx, consumer)

	goesOn := func(i int) bool { return i < *records }
	if *records == 0 {
		ending := announceReady()
		goesOn = func(int) bool { return ending.Err() == nil }
	}
	start := time.Now()
	go func() {
		// An empty record marks the end.
		defer producer.Produce(ctx, kgo.StringRecord(""), checkDelivery)
		for i := 0; goesOn(i); i++ {
			// Go's own timers round up to a millisecond, which would send records in bursts.
			due := time.Duration(i) * time.Second / time.Duration(*rate)
			for wait := due - time.Since(start); wait > 0; wait = due - time.Since(start) {
				pause := unix.NsecToTimespec(wait.Nanoseconds())
				_ = unix.Nanosleep(&pause, nil) // interrupted: sleep the rest
			}
			value := make([]byte, *valueBytes)
			binary.BigEndian.PutUint64(value, uint64(time.Since(start)))
			producer.Produce(ctx, kgo.SliceRecord(value), checkDelivery)
		}
	}()
	var delays []float64
	for ended := false; !ended; {
		fetches := poll(ctx, consumer)
		received := time.Since(start)
		fetches.EachRecord(func(record *kgo.Record) {
			if ended = len(record.Value) == 0; ended {
				return
			}
			if record.Offset != int64(len(delays))+1 {
				check(fmt.Errorf("offset %d came after %d records", record.Offset, len(delays)))
			}
			sent := time.Duration(binary.BigEndian.Uint64(record.Value))
			delays = append(delays, (received - sent).Seconds())
		})
	}
	// The last record can reach the consumer before its acknowledgement reaches the producer.
	check(producer.Flush(ctx))
	slices.Sort(delays)
	return figures{"p50": delays[len(delays)/2], "p99": delays[len(delays)*99/100]}
}
