"""For each of a broker's APIs, a request, and the rights that are just enough for it."""

from support.wire import make_batch

TOPIC, GROUP, CLUSTER, TRANSACTION = 2, 3, 4, 5
ALL, READ, WRITE, CREATE, DELETE, ALTER, DESCRIBE, ACTION, SEE_CONFIGS, SET_CONFIGS = range(2, 12)
LITERAL, PREFIXED = 3, 4
DENY, ALLOW = 2, 3
# The topic and the group exist. Requests are made so that they change nothing that others read.
T, G, X = "guarded", "guarded-group", "guarded-id"
NAMES = {TOPIC: T, GROUP: G, TRANSACTION: X, CLUSTER: "kafka-cluster"}


def acl(user, kind, operation, name=None, permission=ALLOW, pattern=LITERAL, host="*"):
    resource = {"resourceType": kind, "resourceName": name or NAMES[kind]}
    entry = {"principal": f"User:{user}", "host": host, "operation": operation}
    return resource | entry | {"resourcePatternType": pattern, "permissionType": permission}


def cases(topic_id):
    """Each is an API, its fields, and (type, operation) or (type, operation, name) for each right.
    Fields that a version lacks are not sent."""
    one = {"partitionIndex": 0, "partition": 0, "index": 0, "partitionMaxBytes": 1, "timestamp": -2}
    ids = {"name": T, "topic": T, "topicName": T, "topicId": topic_id, "partitionIndexes": [0]}
    topics, indexes = [ids | {"partitions": [one]}], [ids | {"partitions": [0]}]
    member = {"groupId": G, "memberId": "stranger", "memberEpoch": 7, "generationId": 7}
    owner = {"transactionalId": X, "producerId": 1 << 40, "producerEpoch": 0}
    older = {f"v3AndBelow{key[0].upper()}{key[1:]}": value for key, value in owner.items()}
    older["v3AndBelowTopics"] = indexes
    in_group, of_topic, in_transaction = (GROUP, READ), (TOPIC, READ), (TRANSACTION, WRITE)
    seen_group, seen_topic = (GROUP, DESCRIBE), (TOPIC, DESCRIBE)
    groups = {"groups": [G], "groupIds": [G], "includeAuthorizedOperations": True}
    everything = {"resourceTypeFilter": 1, "patternTypeFilter": 1, "operation": 1}
    no_acl = everything | {"permissionType": 1, "principalFilter": "User:none"}
    subtopology = {"subtopologyId": "0", "sourceTopics": [T]}

    def produced(**header):
        data = [{"index": 0, "records": make_batch([b"v"], **header)}]
        return {"acks": 1, "topicData": [ids | {"partitionData": data}]}

    def settings(kind, name):
        resource = {"resourceType": kind, "resourceName": name, "configurationKeys": ["none"]}
        return {"resources": [resource], "validateOnly": True}

    yield "Produce", produced(), [(TOPIC, WRITE)]
    transactional = produced(attributes=0x10, producer=(1 << 40, 0, 0)) | owner
    yield "Produce", transactional, [in_transaction, (TOPIC, WRITE)]
    yield "Fetch", {"topics": topics}, [of_topic]
    yield "Fetch<15", {"replicaId": 9, "topics": topics}, [(CLUSTER, ACTION)]
    yield "ListOffsets", {"replicaId": -1, "topics": topics}, [seen_topic]
    operations = {"includeTopicAuthorizedOperations": 1, "includeClusterAuthorizedOperations": 1}
    yield "Metadata", {"topics": [{"name": T}]} | operations, [seen_topic]
    yield "Metadata>11", {"topics": [{"topicId": topic_id}]} | operations, [seen_topic]
    yield "Metadata>0", {"topics": None} | operations, [seen_topic]
    yield (
        "Metadata",
        {"topics": [{"name": "a b"}]},
        [(TOPIC, DESCRIBE, "a b"), (TOPIC, CREATE, "a b")],
    )
    yield "OffsetCommit", {"groupId": G, "topics": topics}, [in_group, of_topic]
    for wanted, api in ((topics, "OffsetFetch"), (None, "OffsetFetch>1")):
        asked = {"groupId": G, "topics": wanted}
        yield api, asked | {"groups": [asked]}, [seen_group, seen_topic]
    yield "FindCoordinator", {"key": G, "coordinatorKeys": [G]}, [seen_group]
    found = {"key": X, "coordinatorKeys": [X], "keyType": 1}
    yield "FindCoordinator>0", found, [(TRANSACTION, DESCRIBE)]
    share_key = {"coordinatorKeys": ["g:AAAAAAAAAAAAAAAAAAAAAQ:0"], "keyType": 2}
    yield "FindCoordinator>5", share_key, [(CLUSTER, ACTION)]
    for api in ("JoinGroup", "Heartbeat", "LeaveGroup"):
        yield api, member | {"members": [member]}, [in_group]
    yield "SyncGroup", member | {"protocolType": "c", "protocolName": "c"}, [in_group]
    yield "DescribeGroups", groups, [seen_group]
    yield "ListGroups", {}, [seen_group]
    new = {"name": "new", "numPartitions": 1, "replicationFactor": 1}
    yield "CreateTopics", {"topics": [new], "validateOnly": True}, [(TOPIC, CREATE, "new")]
    absent = {"topics": [{"name": "absent"}], "topicNames": ["absent"]}
    yield "DeleteTopics", absent, [(TOPIC, DELETE, "absent")]
    yield "DeleteRecords", {"topics": topics}, [(TOPIC, DELETE)]
    yield "InitProducerId", {"transactionalId": None}, [(TOPIC, WRITE)]
    yield "InitProducerId", {"transactionalId": X, "transactionTimeoutMs": -1}, [in_transaction]
    yield "OffsetForLeaderEpoch", {"topics": topics}, [seen_topic]
    yield "AddPartitionsToTxn<4", older, [in_transaction, (TOPIC, WRITE)]
    checked = {"transactions": [owner | {"topics": indexes, "verifyOnly": True}]}
    yield "AddPartitionsToTxn>3", checked, [(CLUSTER, ACTION)]
    yield "AddOffsetsToTxn", owner | {"groupId": G}, [in_transaction, in_group]
    yield "EndTxn", owner, [in_transaction]
    markers = [{"topics": [{"name": "absent", "partitionIndexes": [0]}]}]
    yield "WriteTxnMarkers", {"markers": markers}, [(CLUSTER, ACTION)]
    committed = owner | {"groupId": G, "topics": topics}
    yield "TxnOffsetCommit", committed, [in_transaction, in_group, of_topic]
    yield "DescribeAcls", no_acl, [(CLUSTER, DESCRIBE)]
    yield "CreateAcls", {"creations": [acl("nobody", GROUP, READ, "other")]}, [(CLUSTER, ALTER)]
    yield "DeleteAcls", {"filters": [no_acl]}, [(CLUSTER, ALTER)]
    for kind, name, right in ((2, T, TOPIC), (32, G, GROUP), (4, "1", CLUSTER)):
        yield "DescribeConfigs", settings(kind, name), [(right, SEE_CONFIGS)]
        yield "AlterConfigs", settings(kind, name), [(right, SET_CONFIGS)]
        yield "IncrementalAlterConfigs", settings(kind, name), [(right, SET_CONFIGS)]
    yield "AlterReplicaLogDirs", {"dirs": [{"path": "/no", "topics": indexes}]}, [(CLUSTER, ALTER)]
    yield "DescribeLogDirs", {"topics": []}, [(CLUSTER, DESCRIBE)]
    grown = {"topics": [{"name": T, "count": 2, "assignments": None}], "validateOnly": True}
    yield "CreatePartitions", grown, [(TOPIC, ALTER)]
    yield "DeleteGroups", {"groupsNames": ["absent"]}, [(GROUP, DELETE, "absent")]
    yield "ElectLeaders", {"topicPartitions": indexes}, [(CLUSTER, ALTER)]
    yield "AlterPartitionReassignments", {"topics": topics}, [(CLUSTER, ALTER)]
    yield "ListPartitionReassignments", {"topics": None}, [(CLUSTER, DESCRIBE)]
    unused = [{"name": "absent", "partitions": [one]}]
    deleted = {"groupId": G, "topics": unused}
    yield "OffsetDelete", deleted, [(GROUP, DELETE), (TOPIC, READ, "absent")]
    yield "DescribeClientQuotas", {"strict": True}, [(CLUSTER, SEE_CONFIGS)]
    entry = {"entity": [{"entityType": "user", "entityName": "none"}]}
    yield "AlterClientQuotas", {"entries": [entry]}, [(CLUSTER, SET_CONFIGS)]
    yield "DescribeUserScramCredentials", {"users": [{"name": "alice"}]}, [(CLUSTER, DESCRIBE)]
    removal = {"deletions": [{"name": "none", "mechanism": 1}]}
    yield "AlterUserScramCredentials", removal, [(CLUSTER, ALTER)]
    quorum = [{"topicName": "__cluster_metadata", "partitions": [one]}]
    yield "DescribeQuorum", {"topics": quorum}, [(CLUSTER, DESCRIBE)]
    update = {"feature": "none", "maxVersionLevel": 1, "upgradeType": 1}
    yield "UpdateFeatures", {"featureUpdates": [update]}, [(CLUSTER, ALTER)]
    yield "DescribeCluster", operations, [(CLUSTER, DESCRIBE)]
    yield "DescribeProducers", {"topics": topics}, [of_topic]
    yield "UnregisterBroker", {"brokerId": 99}, [(CLUSTER, ALTER)]
    yield "DescribeTransactions", {"transactionalIds": [X]}, [(TRANSACTION, DESCRIBE)]
    yield "ListTransactions", {}, [(TRANSACTION, DESCRIBE)]
    subscriber = member | {"subscribedTopicNames": [T]}
    yield "ConsumerGroupHeartbeat", subscriber, [in_group, seen_topic]
    yield "ShareGroupHeartbeat", subscriber, [in_group, seen_topic]
    streaming = member | {"topology": {"subtopologies": [subtopology]}}
    yield "StreamsGroupHeartbeat", streaming, [in_group, seen_topic]
    for api in ("ConsumerGroupDescribe", "ShareGroupDescribe", "StreamsGroupDescribe"):
        yield api, groups, [seen_group]
    yield "ListConfigResources", {"resourceTypes": [4]}, [(CLUSTER, SEE_CONFIGS)]
    yield "DescribeTopicPartitions", {"topics": topics, "cursor": None}, [seen_topic]
    yield "DescribeTopicPartitions", {"topics": [], "cursor": None}, [seen_topic]
    beyond = [ids | {"partitions": [{"partitionIndex": 9}]}]
    sharer = {"groupId": "shared", "memberId": "B" * 21 + "A", "topics": beyond}
    fetched = sharer | {"maxRecords": 1, "batchSize": 1}
    yield "ShareFetch", fetched, [(GROUP, READ, "shared"), of_topic]
    acknowledging = sharer | {"memberId": "C" * 21 + "A", "shareSessionEpoch": 5}
    yield "ShareAcknowledge", acknowledging, [(GROUP, READ, "shared")]
    voter = {"clusterId": None, "voterId": -1, "voterDirectoryId": bytes([9] * 16)}
    yield "AddRaftVoter", voter, [(CLUSTER, ALTER)]
    yield "RemoveRaftVoter", voter, [(CLUSTER, ALTER)]
    state = {"groupId": "none", "topics": [{"topicId": bytes([9] * 16), "partitions": [one]}]}
    for verb in ("Initialize", "Read", "Write", "Delete"):
        yield f"{verb}ShareGroupState", state, [(CLUSTER, ACTION)]
    yield "ReadShareGroupStateSummary", state, [(CLUSTER, ACTION)]
    described = {"groups": [{"groupId": G, "topics": indexes}]}
    yield "DescribeShareGroupOffsets", described, [seen_group, seen_topic]
    idle = {"groupId": "idle", "topics": topics}
    yield "AlterShareGroupOffsets", idle, [(GROUP, READ, "idle"), of_topic]
    emptied = {"groupId": "idle", "topics": [{"topicName": "absent"}]}
    yield "DeleteShareGroupOffsets", emptied, [(GROUP, DELETE, "idle"), (TOPIC, READ, "absent")]
