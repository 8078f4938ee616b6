package main

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func askForTopic(broker *connection) {
	request := kmsg.NewPtrMetadataRequest()
	request.Version, request.Topics = 12, []kmsg.MetadataRequestTopic{{Topic: topic}}
	check(kerr.ErrorForCode(broker.ask(request).(*kmsg.MetadataResponse).Topics[0].ErrorCode))
}

func connectCrowd(ctx context.Context) []*connection {
	crowd := make([]*connection, *connections)
	for i := range crowd {
		crowd[i] = dial(ctx)
		askForTopic(crowd[i])
	}
	return crowd
}

// holdConnections times the opening of connections that each ask one question. It holds them until
// standard input ends, and then each must still get an answer.
func holdConnections(ctx context.Context) figures {
	var crowd []*connection
	measured := timed(func() { crowd = connectCrowd(ctx) })
	<-announceReady().Done()
	for _, broker := range crowd {
		askForTopic(broker)
	}
	return measured
}

// holdFetches leaves a fetch waiting on each connection, at an empty topic, until standard input
// ends. Then it writes a record to each partition, and every fetch must bring one.
func holdFetches(ctx context.Context) figures {
	crowd := connectCrowd(ctx)
	deadline, _ := ctx.Deadline()
	var request *kmsg.FetchRequest
	for i, broker := range crowd {
		request = newFetch(i%*partitions, 0, 1)
		request.MaxWaitMillis = int32(time.Until(deadline).Milliseconds())
		broker.send(request)
	}
	<-announceReady().Done()
	client := connect(kgo.RecordPartitioner(kgo.ManualPartitioner()))
	defer client.Close()
	return timed(func() {
		check(client.ProduceSync(ctx, recordForEachPartition(nil)...).FirstErr())
		for _, broker := range crowd {
			offsetAfter(broker.receive(request), 0)
		}
	})
}
