package main

import (
	"context"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	adminTimeout = 5 * time.Minute
	// Brokers limit what one request creates, so a wider topic grows in steps.
	partitionsPerRequest = 5000
)

func topicSettings(yield func(name string, value *string) bool) {
	for setting := range strings.FieldsSeq(*settings) {
		if name, value, _ := strings.Cut(setting, "="); !yield(name, &value) {
			return
		}
	}
}

// createTopic ends when every partition answers, which is later than the broker's reply. Each broker
// gets a replica of every partition.
func createTopic(ctx context.Context) figures {
	client := connect()
	defer client.Close()
	wanted := kmsg.NewCreateTopicsRequestTopic()
	wanted.Topic, wanted.NumPartitions = *topic, int32(min(*partitions, partitionsPerRequest))
	for name, value := range topicSettings {
		wanted.Configs = append(wanted.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: name, Value: value})
	}
	wanted.ReplicationFactor = int16(len(client.SeedBrokers()))
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = append(request.Topics, wanted)
	request.TimeoutMillis = int32(adminTimeout.Milliseconds())
	return timed(func() {
		response, err := request.RequestWith(ctx, client)
		check(err)
		check(kerr.ErrorForCode(response.Topics[0].ErrorCode))
		for count := partitionsPerRequest; count < *partitions; count += partitionsPerRequest {
			growTopic(ctx, client, min(*partitions, count+partitionsPerRequest))
		}
		expectCount(countRecords(ctx, client))
	})
}

func growTopic(ctx context.Context, client *kgo.Client, count int) {
	request := kmsg.NewPtrCreatePartitionsRequest()
	request.Topics = []kmsg.CreatePartitionsRequestTopic{{Topic: *topic, Count: int32(count)}}
	request.TimeoutMillis = int32(adminTimeout.Milliseconds())
	response, err := request.RequestWith(ctx, client.SeedBrokers()[0])
	check(err)
	check(kerr.ErrorForCode(response.Topics[0].ErrorCode))
}

func configureTopic(ctx context.Context) figures {
	client := connect()
	defer client.Close()
	resource := kmsg.IncrementalAlterConfigsRequestResource{
		ResourceType: kmsg.ConfigResourceTypeTopic,
		ResourceName: *topic,
	}
	for name, value := range topicSettings {
		resource.Configs = append(resource.Configs,
			kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: name, Value: value})
	}
	request := kmsg.NewPtrIncrementalAlterConfigsRequest()
	request.Resources = append(request.Resources, resource)
	return timed(func() {
		response, err := request.RequestWith(ctx, client)
		check(err)
		check(kerr.ErrorForCode(response.Resources[0].ErrorCode))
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
		pauseAfterAsking(start)
	}
}

// pauseAfterAsking keeps questions from taking much of the broker's time from what is waited for.
func pauseAfterAsking(start time.Time) {
	time.Sleep(min(time.Millisecond+4*time.Since(start), 200*time.Millisecond))
}
