import json
import subprocess
from collections import Counter
from contextlib import closing

import pytest
from confluent_kafka import Consumer, Producer, admin

from core.settings import load_settings
from engine.local import packages
from engine.stores.events import EventStore
from tests import maven
from tests.support import eventually, free_port, spawn

pytestmark = pytest.mark.kafka

EVENTS = 20_000


@pytest.fixture
def brokers(tmp_path):
    jars, (port, controller) = (
        maven.fetch("org.apache.kafka", "kafka_2.13", "4.1.0"),
        (free_port(), free_port()),
    )
    config = tmp_path / "kafka.properties"
    config.write_text(f"""process.roles=broker,controller
        node.id=1
        listeners=PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller}
        controller.listener.names=CONTROLLER
        controller.quorum.voters=1@127.0.0.1:{controller}
        log.dirs={tmp_path}/data
        num.partitions=3
        offsets.topic.replication.factor=1
        offsets.topic.num.partitions=1
        group.initial.rebalance.delay.ms=0
        message.max.bytes=3000000
        authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
        allow.everyone.if.no.acl.found=true""")
    java = [packages.java(load_settings().cache), "-Xmx512m", "-cp", f"{jars}/*"]
    subprocess.run(
        [*java, "kafka.tools.StorageTool", "format", "-t", "A" * 21 + "w", "-c", config], check=True
    )
    with subprocess.Popen([*java, "kafka.Kafka", config]) as broker:
        yield f"127.0.0.1:{port}"
        broker.kill()


def test_a_kill_in_mid_stream_loses_nothing_and_counts_nothing_twice(brokers, collection, engine):
    records = [{"type": "search", "query": f"query {n}", "user": f"u{n % 50}"} for n in range(EVENTS)]
    records += [{"user_query": "from ubi", "query_id": "q1", "client_id": "c1"}] * 2
    records += [{"action_name": "impression", "query_id": "q1", "user_query": "from ubi"}]
    malformed = {
        b"not json",
        b"[]",
        b'{"type": "search"}',
        b'{"type": "search", "query": "a", "time": "soon"}',
    }
    producer = Producer({"bootstrap.servers": brokers, "log_level": 0})
    for value in (*malformed, *map(json.dumps, records)):
        producer.produce("searches", value)
    assert producer.flush(90) == 0
    store = EventStore(engine)

    def counts():
        return Counter(row["query"] for row in store.as_log(collection.name, private_too=True))

    command = ("consume", "searches", "--brokers", brokers, "-c", collection.name)
    with spawn(*command) as first:
        assert "stored" in first.stdout.readline(), first.communicate()
        first.kill()
    assert 0 < counts().total() < EVENTS
    with spawn(*command) as second:
        eventually(lambda: counts().total() > EVENTS, 120)
        second.terminate()
    # A new group reads the whole topic again, as a kill between storing and committing would a part.
    with spawn(*command, "--group", "again") as third:
        options = {"bootstrap.servers": brokers, "group.id": "test", "auto.offset.reset": "earliest"}
        with closing(Consumer(options)) as rejects:
            rejects.subscribe(["searches.rejected"])
            seen = Counter()
            eventually(
                lambda: seen.update(one.value() for one in rejects.consume(99, 1)) or seen.total() >= 8, 60
            )
        assert third.stdout.readline().startswith("0 stored")
        third.terminate()
    assert set(seen) == malformed
    assert counts() == Counter([*(f"query {n}" for n in range(EVENTS)), "from ubi"])


def test_a_huge_record_is_set_aside_under_the_new_protocol_and_a_refusal_ends_the_command(
    brokers, collection
):
    producer = Producer({"bootstrap.servers": brokers, "log_level": 0, "message.max.bytes": 3_000_000})
    for value in (b"x" * 2_000_000, b'{"type": "search", "query": "lamp"}'):
        producer.produce("searches", value, partition=0)
    assert producer.flush(90) == 0
    command = ("consume", "searches", "--brokers", brokers, "-c", collection.name)
    options = {"group.protocol": "consumer", "fetch.wait.max.ms": 100, "check.crcs": True}
    with spawn(*command, FORETYPE_KAFKA=json.dumps(options)) as consumer:
        assert "1 set aside" in consumer.stdout.readline(), consumer.communicate()
        consumer.terminate()
    client = admin.AdminClient({"bootstrap.servers": brokers})
    for kind, name in (("GROUP", "shut out"), ("TOPIC", "searches")):
        rule = admin.AclBinding(kind, name, "LITERAL", "User:somebody", "*", "READ", "ALLOW")
        client.create_acls([rule])[rule].result(30)
        with spawn(*command, "--group", "shut out" if kind == "GROUP" else "other") as consumer:
            assert "authoriz" in consumer.communicate(timeout=60)[1].lower()
            assert consumer.returncode == 1
