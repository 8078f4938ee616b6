package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// floorFrames gives a frame as large as a batch, and how many of them hold all the values.
func floorFrames() (prefix, frame []byte, count int) {
	frame = bytes.Join(makeValues(), nil)[:*batchBytes]
	count = (*records**valueBytes + len(frame) - 1) / len(frame)
	return binary.BigEndian.AppendUint32(nil, uint32(len(frame))), frame, count
}

func expectChecksum(got, wanted uint32) {
	if got != wanted {
		check(errors.New("a frame's checksum is wrong"))
	}
}

// appendToFloor is the peer of `bench-floor append`.
func appendToFloor(ctx context.Context) figures {
	const inFlight = 5 // as for an idempotent producer
	prefix, frame, count := floorFrames()
	request, checksum := append(prefix, frame...), crc32.Checksum(frame, castagnoli)
	floor := dial(ctx)
	defer floor.Close()
	return timed(func() {
		for i := range count + inFlight {
			if i >= inFlight {
				var reply uint32
				check(binary.Read(floor, binary.BigEndian, &reply))
				expectChecksum(reply, checksum)
			}
			if i < count {
				floor.write(request)
			}
		}
	})
}

// fetchFromFloor is the peer of `bench-floor send`. As a consumer does, it asks for a batch of each
// partition, and reads them all before it asks again.
func fetchFromFloor(ctx context.Context) figures {
	prefix, frame, count := floorFrames()
	checksum := crc32.Checksum(frame, castagnoli)
	floor := dial(ctx)
	defer floor.Close()
	return timed(func() {
		for left := count; left > 0; left -= *partitions {
			asked := min(left, *partitions)
			floor.write(bytes.Repeat(prefix, asked))
			for range asked {
				_, err := io.ReadFull(floor, frame)
				check(err)
				expectChecksum(crc32.Checksum(frame, castagnoli), checksum)
			}
		}
	})
}
