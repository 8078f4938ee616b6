package main

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// copyTopic copies a topic exactly once. tests/support/copying.py has the contract.
func copyTopic(address, from, to, name string, timeout time.Duration) {
	session, err := kgo.NewGroupTransactSession(
		kgo.SeedBrokers(address),
		kgo.TransactionalID(name),
		kgo.TransactionTimeout(timeout),
		kgo.ConsumerGroup(from),
		kgo.ConsumeTopics(from),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.FetchMaxWait(200*time.Millisecond),
		kgo.MetadataMinAge(100*time.Millisecond),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.DisableClientMetrics(),
	)
	check(err)
	ctx := context.Background()
	for count := 1; ; count++ {
		var records []*kgo.Record
		for len(records) == 0 {
			records = session.PollRecords(ctx, 10).Records()
		}
		commits := count%3 != 2
		check(session.Begin())
		var copies []*kgo.Record
		for _, record := range records {
			value := record.Value
			if !commits {
				value = []byte("aborted")
			}
			copies = append(copies,
				&kgo.Record{Topic: to, Partition: record.Partition, Key: []byte(name), Value: value})
		}
		check(session.ProduceSync(ctx, copies...).FirstErr())
		_, err := session.End(ctx, kgo.TransactionEndTry(commits))
		check(err)
	}
}
