package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sys/unix"
)

// newFetch asks one partition for at least one batch, without a session.
func newFetch(index int, offset int64, maxBytes int32) *kmsg.FetchRequest {
	partition := kmsg.NewFetchRequestTopicPartition()
	partition.Partition, partition.FetchOffset = int32(index), offset
	partition.PartitionMaxBytes = maxBytes
	request := kmsg.NewPtrFetchRequest()
	request.Version, request.MinBytes = 12, 1
	request.Topics = []kmsg.FetchRequestTopic{
		{Topic: *topic, Partitions: []kmsg.FetchRequestTopicPartition{partition}},
	}
	return request
}

// offsetAfter checks that a response starts with the batch that holds `offset`, and gives the
// offset after its last whole batch.
func offsetAfter(response kmsg.Response, offset int64) int64 {
	const lengthAt, lengthEnd, lastDeltaAt = 8, 12, 23
	fetched := response.(*kmsg.FetchResponse)
	check(kerr.ErrorForCode(fetched.ErrorCode))
	partition := fetched.Topics[0].Partitions[0]
	check(kerr.ErrorForCode(partition.ErrorCode))
	next := offset
	for rest := partition.RecordBatches; len(rest) >= lengthEnd; {
		base := int64(binary.BigEndian.Uint64(rest))
		size := lengthEnd + int(binary.BigEndian.Uint32(rest[lengthAt:]))
		if size > len(rest) || base > next {
			break
		}
		next = base + int64(binary.BigEndian.Uint32(rest[lastDeltaAt:])) + 1
		rest = rest[size:]
	}
	if next <= offset {
		check(fmt.Errorf("a fetch at offset %d did not bring that record", offset))
	}
	return next
}

// fetchAtRandom fetches single batches of the first partition in turn, never twice at one offset.
func fetchAtRandom(ctx context.Context) figures {
	broker := dial(ctx)
	defer broker.Close()
	offsets := rand.Perm(*records)[:*fetches]
	return timed(func() {
		for _, offset := range offsets {
			offsetAfter(broker.ask(newFetch(0, int64(offset), 1)), int64(offset))
		}
	})
}

func evictSegments() {
	paths, err := filepath.Glob(filepath.Join(*folder, "*.log"))
	check(err)
	if len(paths) == 0 {
		check(errors.New("-folder holds no segment"))
	}
	for _, path := range paths {
		file, err := os.Open(path)
		check(err)
		check(file.Sync()) // dirty pages would stay
		check(unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED))
		check(file.Close())
	}
}

// readCold reads the first partition over and over until standard input ends, and drops its
// segments from the page cache before each pass. It keeps a steady pace and decodes no records,
// so that every broker gets the same load and this process leaves them the cores.
func readCold(ctx context.Context) figures {
	const fetchBytes, interval = 1 << 20, 10 * time.Millisecond
	broker := dial(ctx)
	defer broker.Close()
	evictSegments()
	ending, pace := announceReady(), time.Tick(interval)
	var offset, count int64
	for ending.Err() == nil {
		next := offsetAfter(broker.ask(newFetch(0, offset, fetchBytes)), offset)
		count += next - offset
		if offset = next % int64(*records); offset == 0 {
			evictSegments()
		}
		<-pace
	}
	return figures{"records": float64(count)}
}
