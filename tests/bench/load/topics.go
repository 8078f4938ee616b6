package main

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const adminTimeout = 5 * time.Minute

// createTopic ends when every partition answers, which is later than the broker's reply. Each broker
// gets a replica of every partition.
func createTopic(ctx context.Context) figures {
	client := connect()
	defer client.Close()
	wanted := kmsg.NewCreateTopicsRequestTopic()
	wanted.Topic, wanted.NumPartitions = *topic, int32(*partitions)
	wanted.ReplicationFactor = int16(len(client.SeedBrokers()))
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = append(request.Topics, wanted)
	request.TimeoutMillis = int32(adminTimeout.Milliseconds())
	return timed(func() {
		response, err := request.RequestWith(ctx, client)
		check(err)
		check(kerr.ErrorForCode(response.Topics[0].ErrorCode))
		expectCount(countRecords(ctx, client))
	})
}

func deleteTopic(ctx context.Context) figures {
	client := connect()
	defer client.Close()
	request := kmsg.NewPtrDeleteTopicsRequest()
	request.TopicNames = []string{*topic}
	request.Topics = []kmsg.DeleteTopicsRequestTopic{{Topic: topic}}
	request.TimeoutMillis = int32(adminTimeout.Milliseconds())
	return timed(func() {
		response, err := request.RequestWith(ctx, client)
		check(err)
		check(kerr.ErrorForCode(response.Topics[0].ErrorCode))
	})
}

func awaitRecords(ctx context.Context) figures {
	client := connect()
	defer client.Close()
	return timed(func() { expectCount(countRecords(ctx, client)) })
}

// countRecords asks for the end offsets until every partition gives one, and adds them up.
func countRecords(ctx context.Context, client *kgo.Client) int {
	wanted := kmsg.NewListOffsetsRequestTopic()
	wanted.Topic = *topic
	for index := range int32(*partitions) {
		partition := kmsg.NewListOffsetsRequestTopicPartition()
		partition.Partition, partition.Timestamp = index, -1
		wanted.Partitions = append(wanted.Partitions, partition)
	}
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = append(request.Topics, wanted)
	for {
		start := time.Now()
		answered, total := 0, 0
		for _, broker := range client.SeedBrokers() {
			response, err := request.RequestWith(ctx, broker)
			check(err)
			for _, partition := range response.Topics[0].Partitions {
				if partition.ErrorCode == 0 {
					answered++
					total += int(partition.Offset)
				}
			}
		}
		if answered == *partitions {
			return total
		}
		// Asking must not take much of the broker's time from what is being waited for.
		time.Sleep(min(time.Millisecond+4*time.Since(start), 200*time.Millisecond))
	}
}
