package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func newGroupName() string { return fmt.Sprintf("group-%x", rand.Uint32()) }

func startAtEarliest(ctx context.Context, group string) {
	client := connect()
	defer client.Close()
	request := kmsg.NewPtrIncrementalAlterConfigsRequest()
	request.Resources = []kmsg.IncrementalAlterConfigsRequestResource{{
		ResourceType: kmsg.ConfigResourceTypeGroupConfig,
		ResourceName: group,
		Configs: []kmsg.IncrementalAlterConfigsRequestResourceConfig{
			{Name: "share.auto.offset.reset", Value: kmsg.StringPtr("earliest")},
		},
	}}
	response, err := request.RequestWith(ctx, client)
	check(err)
	check(kerr.ErrorForCode(response.Resources[0].ErrorCode))
}

// drainQueue times a share group from its first record until the broker has confirmed the
// acceptance of the last.
func drainQueue(ctx context.Context) figures {
	group := newGroupName()
	startAtEarliest(ctx, group)
	polling, stop := context.WithCancel(ctx)
	defer stop()
	started := make(chan struct{})
	start := sync.OnceFunc(func() { close(started) })
	var count atomic.Int64
	var consumers sync.WaitGroup
	for range *members {
		client := connect(kgo.ShareGroup(group), kgo.ConsumeTopics(*topic),
			// A fetch that waits holds up its session's last acknowledgements.
			kgo.FetchMaxWait(10*time.Millisecond),
			kgo.ShareAckCallback(func(_ *kgo.Client, results kgo.ShareAckResults) {
				for _, result := range results {
					check(result.Err)
				}
			}))
		defer client.Close()
		consumers.Go(func() {
			for polling.Err() == nil {
				taken := client.PollFetches(polling).NumRecords()
				start()
				client.MarkAcks(kgo.AckAccept)
				if count.Add(int64(taken)) >= int64(*records) {
					stop()
				}
			}
			check(client.FlushAcks(ctx))
		})
	}
	<-started
	measured := timed(consumers.Wait)
	expectCount(int(count.Load()))
	return measured
}

// ownership is who has which partition, by the members' own account.
type ownership struct {
	lock    sync.Mutex
	owners  map[int32]int
	counts  []int
	settled func()
}

func (o *ownership) change(member int, before, after []int32) {
	o.lock.Lock()
	defer o.lock.Unlock()
	for _, partition := range before {
		delete(o.owners, partition)
	}
	for _, partition := range after {
		if other, taken := o.owners[partition]; taken {
			check(fmt.Errorf("members %d and %d both have partition %d", other, member, partition))
		}
		o.owners[partition] = member
	}
	o.counts[member] = len(after)
	fair := *partitions / *members
	for _, count := range o.counts {
		if count != fair && count != fair+1 {
			return
		}
	}
	if len(o.owners) == *partitions {
		o.settled()
	}
}

// runMember speaks the consumer protocol and reads nothing, until `ctx` ends. Hundreds of whole
// consumers, each with the metadata of every partition, would only measure this process.
func runMember(ctx context.Context, coordinator *kgo.Broker, group string, index int, o *ownership) {
	request := kmsg.NewPtrConsumerGroupHeartbeatRequest()
	request.Group, request.MemberID = group, fmt.Sprintf("member-%d", index)
	request.RebalanceTimeoutMillis, request.SubscribedTopicNames = 300_000, []string{*topic}
	request.Topics = []kmsg.ConsumerGroupHeartbeatRequestTopic{}
	var owned []int32
	for ctx.Err() == nil {
		response, err := request.RequestWith(context.WithoutCancel(ctx), coordinator)
		check(err)
		if err := kerr.ErrorForCode(response.ErrorCode); kerr.IsRetriable(err) {
			time.Sleep(50 * time.Millisecond)
			continue
		} else {
			check(err)
		}
		request.MemberEpoch = response.MemberEpoch
		request.RebalanceTimeoutMillis, request.SubscribedTopicNames, request.Topics = -1, nil, nil
		if response.Assignment == nil {
			select {
			case <-ctx.Done():
			case <-time.After(time.Duration(response.HeartbeatIntervalMillis) * time.Millisecond):
			}
			continue
		}
		// As consumers do, it confirms a new assignment at once.
		request.Topics = []kmsg.ConsumerGroupHeartbeatRequestTopic{}
		var assigned []int32
		for _, each := range response.Assignment.Topics {
			assigned = each.Partitions
			request.Topics = append(request.Topics,
				kmsg.ConsumerGroupHeartbeatRequestTopic{TopicID: each.TopicID, Partitions: assigned})
		}
		o.change(index, owned, assigned)
		owned = assigned
	}
	o.change(index, owned, nil)
	request.MemberEpoch = -1
	_, err := request.RequestWith(context.WithoutCancel(ctx), coordinator)
	check(err)
}

// settleGroup times a new group from the moment when all its members join until they have every
// partition in even shares.
func settleGroup(ctx context.Context) figures {
	group := newGroupName()
	coordinators := make([]*kgo.Broker, *members)
	for i := range coordinators {
		client := connect()
		defer client.Close()
		coordinators[i] = client.SeedBrokers()[0]
		find := kmsg.NewPtrFindCoordinatorRequest()
		find.CoordinatorKey, find.CoordinatorKeys = group, []string{group}
		_, err := find.RequestWith(ctx, coordinators[i])
		check(err)
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	o := &ownership{owners: map[int32]int{}, counts: make([]int, *members), settled: stop}
	var all sync.WaitGroup
	measured := timed(func() {
		for i, coordinator := range coordinators {
			all.Go(func() { runMember(running, coordinator, group, i, o) })
		}
		<-running.Done()
	})
	check(ctx.Err())
	all.Wait()
	return measured
}
