#!/usr/bin/env bash
# The outbox pattern. An application writes an order and its event in one database transaction, and
# Debezium publishes the event from PostgreSQL's log. So no order lacks its event, and no event
# its order.
set -euo pipefail
[[ ${1-} == --inside ]] || exec beck serve --ephemeral -- "$BASH" "$0" --inside

work=$(mktemp -d)
cd "$work"
clean_up() {
  local status=$? running
  ((status == 0)) || tail -n 20 ./*.log >&2 || true
  mapfile -t running < <(jobs -pr)
  ((${#running[@]} == 0)) || kill "${running[@]}"
  wait
  rm -rf "$work"
}
trap clean_up EXIT

# while_alive PID COMMAND...: repeats the command until it succeeds, or fails if the process ends.
while_alive() {
  until "${@:2}"; do
    kill -0 "$1" 2>/dev/null || return 1
    sleep 0.2
  done
}

# Kafka Connect and Debezium come from Maven, once.
cat >pom.xml <<'END'
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>beck</groupId><artifactId>outbox</artifactId><version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>connect-runtime</artifactId>
      <version>4.3.1</version>
    </dependency>
    <dependency>
      <groupId>io.debezium</groupId><artifactId>debezium-connector-postgres</artifactId>
      <version>3.7.1.Final</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version>
    </dependency>
  </dependencies>
</project>
END
jars=${XDG_CACHE_HOME:-$HOME/.cache}/beck/outbox
if ! cmp -s pom.xml "$jars/pom.xml"; then
  rm -rf "$jars"
  mvn -q -B dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$jars" >&2
  cp pom.xml "$jars"
fi

# PostgreSQL. Debian keeps its programs off the path, and it refuses to run as root.
for folder in /usr/lib/postgresql/*/bin; do PATH=$folder:$PATH; done
export PGHOST=$work PGPORT=$((20000 + RANDOM % 10000)) PGUSER=postgres PGPASSWORD=$SRANDOM$SRANDOM
echo "$PGPASSWORD" >password
as_owner=(env)
if ((EUID == 0)); then
  chown -R nobody .
  as_owner=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
fi
"${as_owner[@]}" initdb data -U postgres -A scram-sha-256 --pwfile password --no-sync >initdb.log
"${as_owner[@]}" postgres -D data -h 127.0.0.1 -k "$work" --wal_level=logical &>postgres.log &
while_alive $! pg_isready -q
sql() { psql -XqAt -v ON_ERROR_STOP=1 "$@"; }
sql <<'END'
CREATE TABLE orders (id integer PRIMARY KEY, item text);
CREATE TABLE outbox (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  aggregatetype text,  -- chooses the topic
  aggregateid text,    -- the record's key
  payload jsonb);      -- the record's value
END

cat >worker.properties <<END
bootstrap.servers=$BECK_BOOTSTRAP_SERVER
listeners=http://127.0.0.1:0
offset.storage.file.filename=offsets
plugin.discovery=service_load
key.converter=org.apache.kafka.connect.storage.StringConverter
value.converter=org.apache.kafka.connect.storage.StringConverter
END
cat >outbox.properties <<END
name=outbox
connector.class=io.debezium.connector.postgresql.PostgresConnector
database.hostname=127.0.0.1
database.port=$PGPORT
database.user=$PGUSER
database.password=$PGPASSWORD
database.dbname=postgres
plugin.name=pgoutput
topic.prefix=shop
table.include.list=public.outbox
transforms=outbox
transforms.outbox.type=io.debezium.transforms.outbox.EventRouter
END
beck topics create outbox.event.order >/dev/null
java -Xmx512M -XX:TieredStopAtLevel=1 -cp "$jars/*" org.apache.kafka.connect.cli.ConnectStandalone \
  worker.properties outbox.properties &>connect.log &
is_streaming() { [[ $(sql -c 'SELECT state FROM pg_stat_replication') == streaming ]]; }
while_alive $! is_streaming

# The application. The event is in the log once it is committed, so its row can go at once.
place_order() {
  sql -v id="$1" -v item="$2" <<END
BEGIN;
INSERT INTO orders VALUES (:id, :'item');
INSERT INTO outbox (aggregatetype, aggregateid, payload)
  VALUES ('order', :'id', jsonb_build_object('event', 'placed', 'item', :'item'));
DELETE FROM outbox;
$3;
END
}
place_order 1 tea COMMIT
place_order 2 cake ROLLBACK
place_order 3 jam COMMIT

beck consume outbox.event.order --from-beginning --max-messages 2 --timeout-ms 120000 \
  -f 'order %k: %s\n'
echo "orders in the database: $(sql -c "SELECT string_agg(id::text, ' ' ORDER BY id) FROM orders")"
