#!/usr/bin/env bash
# A cluster on one machine: an Apache Kafka controller and three beck brokers. It loses a broker,
# and no record. With a command, as in "cluster.sh bash", it runs that instead of the
# demonstration, with the nodes' files in $CLUSTER.
set -euo pipefail

# The controller's port, and then the brokers'.
read -ra ports <<<"${PORTS:-19090 19091 19092 19093}"
CLUSTER=$(mktemp -d)
BECK_BOOTSTRAP_SERVER=127.0.0.1:${ports[1]},127.0.0.1:${ports[2]},127.0.0.1:${ports[3]}
export CLUSTER BECK_BOOTSTRAP_SERVER

clean_up() {
  local status=$? running
  ((status == 0)) || tail -n 5 "$CLUSTER"/*.log >&2 || true
  mapfile -t running < <(jobs -pr)
  { ((${#running[@]} == 0)) || kill -KILL "${running[@]}"; wait; } 2>/dev/null
  rm -rf "$CLUSTER"
}
trap clean_up EXIT

# Kafka's jars are those of $KAFKA_HOME, or come from Maven, once.
libs=${KAFKA_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/beck/cluster}/libs
if [[ ! -d $libs && -z ${KAFKA_HOME-} ]]; then
  cat >"$CLUSTER/pom.xml" <<'END'
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>beck</groupId><artifactId>cluster</artifactId><version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
      <version>4.3.1</version>
    </dependency>
  </dependencies>
</project>
END
  mvn -q -B -f "$CLUSTER/pom.xml" dependency:copy-dependencies -DoutputDirectory="$libs.part" >&2
  mv "$libs.part" "$libs"
fi

cluster_id=$(beck storage random-uuid)

# configure ID ROLE LISTENER [FLAG]: writes a node's settings, and formats its directory.
configure() {
  cat >"$CLUSTER/$1.properties" <<END
node.id=$1
process.roles=$2
listeners=$3://127.0.0.1:${ports[$1]}
log.dirs=$CLUSTER/$1
controller.listener.names=CONTROLLER
controller.quorum.bootstrap.servers=127.0.0.1:${ports[0]}
default.replication.factor=3
min.insync.replicas=2
END
  beck storage format -c "$CLUSTER/$1.properties" -t "$cluster_id" "${@:4}" >/dev/null
}

start_broker() {
  : >"$CLUSTER/$1.log"
  beck serve "$CLUSTER/$1.properties" >"$CLUSTER/$1.log" 2>&1 &
  pids[$1]=$!
  echo "$!" >"$CLUSTER/$1.pid"
  until grep -q 'is listening' "$CLUSTER/$1.log"; do
    kill -0 "${pids[$1]}"
    kill -0 "${pids[0]}"
    sleep 0.1
  done
}

configure 0 controller CONTROLLER --standalone
java -Xmx256M -cp "$libs/*" kafka.Kafka "$CLUSTER/0.properties" >"$CLUSTER/0.log" 2>&1 &
pids=("$!")
for id in 1 2 3; do
  configure "$id" broker PLAINTEXT
  start_broker "$id"
done

if (($# > 0)); then
  "$@"
  exit
fi

beck topics create orders --replica-assignment 1:2:3 >/dev/null
seq 1000 | beck produce orders

# The writes wait until the controller has missed broker 1 for broker.session.timeout.ms.
{ kill -KILL "${pids[1]}" && wait "${pids[1]}"; } 2>/dev/null || true
seq 1001 2000 | beck produce orders
echo "without its leader: $(beck consume orders -e | wc -l) records"

start_broker 1
until behind=$(beck topics describe --under-replicated-partitions) && [[ -z $behind ]]; do
  sleep 0.1
done
echo "all three are in sync again"

for id in 1 2 3; do
  kill "${pids[id]}"
  wait "${pids[id]}"
done
beck verify "$CLUSTER"/{1,2,3} >/dev/null
echo "the replicas are identical"
