package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func groupName(index int) string { return fmt.Sprintf("%s-group-%d", *topic, index) }

// committedOffsets asks until every group's coordinator answers, and adds up all their offsets.
func committedOffsets(broker *connection) int {
	request := kmsg.NewPtrOffsetFetchRequest()
	request.Version = 8
	for index := range *groups {
		request.Groups = append(request.Groups, kmsg.OffsetFetchRequestGroup{Group: groupName(index)})
	}
	for {
		start := time.Now()
		answered, total := 0, 0
		for _, group := range broker.ask(request).(*kmsg.OffsetFetchResponse).Groups {
			if err := kerr.ErrorForCode(group.ErrorCode); !kerr.IsRetriable(err) {
				check(err)
				answered++
			}
			for _, each := range group.Topics {
				for _, partition := range each.Partitions {
					total += int(partition.Offset)
				}
			}
		}
		if answered == *groups {
			return total
		}
		pauseAfterAsking(start)
	}
}

func commit(broker *connection, group int, offset int64) {
	committed := kmsg.OffsetCommitRequestTopic{Topic: *topic}
	for index := range int32(*partitions) {
		partition := kmsg.NewOffsetCommitRequestTopicPartition()
		partition.Partition, partition.Offset = index, offset
		committed.Partitions = append(committed.Partitions, partition)
	}
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Version, request.Group = 8, groupName(group)
	request.Topics = []kmsg.OffsetCommitRequestTopic{committed}
	for _, partition := range broker.ask(request).(*kmsg.OffsetCommitResponse).Topics[0].Partitions {
		check(kerr.ErrorForCode(partition.ErrorCode))
	}
}

// commitOffsets makes `records` commits, for groups without members in turn. Each moves a group on
// by one in every partition, and each connection waits for its reply.
func commitOffsets(ctx context.Context) figures {
	brokers := connectCrowd(ctx)
	// The first search for a coordinator creates the offsets topic.
	find := kmsg.NewPtrFindCoordinatorRequest()
	find.Version, find.CoordinatorKeys = 4, []string{groupName(0)}
	brokers[0].ask(find)
	committedOffsets(brokers[0])
	measured := timed(func() {
		var committers sync.WaitGroup
		for own, broker := range brokers {
			committers.Go(func() {
				for i := range *records {
					if group := i % *groups; group%len(brokers) == own {
						commit(broker, group, int64(i / *groups + 1))
					}
				}
			})
		}
		committers.Wait()
	})
	awaitOffsets(ctx)
	return measured
}

// awaitOffsets ends when the groups have the offsets that commitOffsets left.
func awaitOffsets(ctx context.Context) figures {
	broker := dial(ctx)
	defer broker.Close()
	return timed(func() { expectCount(committedOffsets(broker) / *partitions) })
}
