package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// commitTransactions has each client commit transactions of one record for each partition, one
// after another, until `records` transactions are done.
func commitTransactions(ctx context.Context) figures {
	// A broker may refuse records while it ends the last transaction. With the client's defaults,
	// its wait of seconds before the next try would be all that is measured.
	const retryAfter = 10 * time.Millisecond
	value := makeValues()[0]
	transact := func(client *kgo.Client) {
		check(client.BeginTransaction())
		check(client.ProduceSync(ctx, recordForEachPartition(value)...).FirstErr())
		check(client.EndTransaction(ctx, kgo.TryCommit))
	}
	var writers sync.WaitGroup
	clients := make([]*kgo.Client, *connections)
	for i := range clients {
		clients[i] = connect(kgo.TransactionalID(fmt.Sprintf("%s-%d", *topic, i)),
			kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.MetadataMinAge(retryAfter),
			kgo.RetryBackoffFn(func(int) time.Duration { return retryAfter }))
		defer clients[i].Close()
		// The first finds the coordinator and gets a producer id, and is not timed.
		writers.Go(func() { transact(clients[i]) })
	}
	writers.Wait()
	measured := timed(func() {
		for first, client := range clients {
			writers.Go(func() {
				for i := first; i < *records; i += len(clients) {
					transact(client)
				}
			})
		}
		writers.Wait()
	})
	consumer := connectConsumer(kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	defer consumer.Close()
	wanted := (*records + len(clients)) * *partitions
	for count := 0; count < wanted; {
		count += poll(ctx, consumer).NumRecords()
	}
	// Each record has a marker after it, and anything more would be a duplicate.
	if offsets := countRecords(ctx, consumer); offsets != 2*wanted {
		check(fmt.Errorf("%d offsets are taken by %d records and their markers", offsets, wanted))
	}
	return measured
}
