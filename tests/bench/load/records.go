package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sys/unix"
)

// makeValues gives JSON-like values, more of them than a batch holds so that none repeats in one.
func makeValues() [][]byte {
	random := rand.New(rand.NewPCG(1, 2))
	states := []string{"placed", "paid", "packed", "shipped", "returned"}
	values := make([][]byte, 4_000_000 / *valueBytes)
	for i := range values {
		var value []byte
		for len(value) < *valueBytes {
			value = fmt.Appendf(value, `{"order":%d,"user":"user-%d","state":%q,"total":%.2f},`,
				random.Int32(), random.IntN(100_000), states[random.IntN(len(states))],
				500*random.Float64())
		}
		values[i] = value[:*valueBytes]
	}
	return values
}

func checkDelivery(_ *kgo.Record, err error) { check(err) }

func produce(ctx context.Context) figures {
	const bufferedBytes = 64 << 20
	codec := kgo.NoCompression()
	if *useZstd {
		codec = kgo.ZstdCompression()
	}
	client := connect(
		kgo.ProducerBatchCompression(codec),
		kgo.ProducerBatchMaxBytes(int32(*batchBytes)),
		kgo.MaxBufferedRecords(min(bufferedBytes / *valueBytes, 100_000)),
		kgo.RecordPartitioner(kgo.StickyPartitioner()),
	)
	defer client.Close()
	values := makeValues()
	measured := timed(func() {
		for i := range *records {
			client.Produce(ctx, kgo.SliceRecord(values[i%len(values)]), checkDelivery)
		}
		check(client.Flush(ctx))
	})
	expectCount(countRecords(ctx, client))
	return measured
}

// sendRequests has each connection send one record and wait for the reply, over and over.
func sendRequests(ctx context.Context) figures {
	values := makeValues()
	clients := make([]*kgo.Client, *connections)
	for i := range clients {
		clients[i] = connect(kgo.ProducerLinger(0), kgo.RecordPartitioner(kgo.ManualPartitioner()))
		defer clients[i].Close()
	}
	measured := timed(func() {
		var senders sync.WaitGroup
		for first, client := range clients {
			senders.Go(func() {
				for i := first; i < *records; i += len(clients) {
					record := kgo.SliceRecord(values[i%len(values)])
					record.Partition = int32(first % *partitions)
					check(client.ProduceSync(ctx, record).FirstErr())
				}
			})
		}
		senders.Wait()
	})
	expectCount(countRecords(ctx, clients[0]))
	return measured
}

func connectConsumer() *kgo.Client {
	return connect(kgo.ConsumeTopics(*topic), kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()))
}

func poll(ctx context.Context, consumer *kgo.Client) kgo.Fetches {
	fetches := consumer.PollFetches(ctx)
	check(fetches.Err())
	return fetches
}

func fetch(ctx context.Context) figures {
	return timed(func() {
		consumer := connectConsumer()
		count := 0
		for count < *records {
			count += poll(ctx, consumer).NumRecords()
		}
		expectCount(count)
	})
}

// measureLatency sends at a steady rate, and times each record from send to receipt.
func measureLatency(ctx context.Context) figures {
	producer, consumer := connect(kgo.ProducerLinger(0)), connectConsumer()
	defer producer.Close()
	defer consumer.Close()
	// The first record opens the connections, and is not counted.
	check(producer.ProduceSync(ctx, kgo.StringRecord("")).FirstErr())
	poll(ctx, consumer)

	start := time.Now()
	go func() {
		for i := range *records {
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
	for len(delays) < *records {
		fetches := poll(ctx, consumer)
		received := time.Since(start)
		fetches.EachRecord(func(record *kgo.Record) {
			sent := time.Duration(binary.BigEndian.Uint64(record.Value))
			delays = append(delays, (received - sent).Seconds())
		})
	}
	slices.Sort(delays)
	return figures{"p50": delays[len(delays)/2], "p99": delays[len(delays)*99/100]}
}
