"""Events from a Kafka topic. Offsets are committed only after storing, and a record read twice is stored once."""

import time
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from typing import Any, NamedTuple

import msgspec
from pydantic import TypeAdapter, ValidationError

from core.errors import ForetypeError, missing_extra
from core.events import Event, Sighting
from core.settings import Settings
from engine.refusals import EngineError
from engine.stores.events import EventStore
from engine.stores.journal import Journal
from engine.stores.retention import Retention
from engine.stores.versions import Versions
from indexer.sources import ubi

with missing_extra("kafka"):
    from confluent_kafka import Consumer, KafkaError, KafkaException, Message, Producer

BATCH = 1_000
MAX_REJECT_BYTES = 100_000  # A longer record is set aside cut short, since a broker might refuse it whole.
RETRY_SECONDS = (0.5, 1, 2, 5, 10, 30, 30, 30)  # Then it exits, with nothing committed.

_TIME = TypeAdapter(datetime)


class Topic(NamedTuple):
    """Where events are consumed from."""

    brokers: str
    name: str
    group: str
    rejects: str  # the topic for malformed records


class Progress(NamedTuple):
    """What became of one batch of records."""

    stored: int
    set_aside: int
    passed_over: int  # stored before, or of no use


def consume(settings: Settings, versions: Versions, topic: Topic) -> Iterator[Progress]:
    """Yields after each batch, for ever."""
    options: dict[str, Any] = {name: value.get_secret_value() for name, value in settings.kafka.items()}
    options["bootstrap.servers"] = topic.brokers
    reading = {"auto.offset.reset": "earliest", **options}
    if options.get("group.protocol") != "consumer":  # Under that protocol, the broker sets it.
        reading.setdefault("session.timeout.ms", 10_000)
    store = EventStore(versions.engine)
    try:
        producer = Producer(options | {"log_level": 3})
        with closing(Consumer(reading | {"group.id": topic.group, "enable.auto.commit": False})) as consumer:
            if consumer.list_topics(timeout=15).topics.get(topic.name) is None:
                raise ForetypeError(
                    f"Kafka has no topic named {topic.name} that this user is authorized to see."
                )
            Retention(versions.state).declare()
            versions.engine.now()  # Later, the time is estimated, so that an outage does not end the command.
            consumer.subscribe([topic.name])
            while True:
                if records := [one for one in consumer.consume(BATCH, timeout=0.5) if _is_record(one)]:
                    sightings, malformed = _sorted_out(records, versions.engine.estimated_now())
                    stored = _store(store, versions, sightings)
                    _set_aside(producer, topic.rejects, malformed)
                    _commit(consumer)
                    yield Progress(stored, len(malformed), len(records) - stored - len(malformed))
    except KafkaException as error:
        raise ForetypeError(f"Kafka at {topic.brokers}: {error.args[0].str()}") from None


def sighting_of(value: bytes, place: str, received: float, now: float) -> Sighting | None:
    """None for a UBI event that is no search or click, or names no query. ValueError if it is malformed."""
    record = msgspec.json.decode(value)
    if not isinstance(record, dict):
        raise ValueError("not a JSON object")
    moment = _TIME.validate_python(record.get("time") or record.get("timestamp") or received)
    when = min(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), now)
    if when <= 0:
        raise ValueError("the time is before 1970")
    if not ubi.is_ubi(record):
        event = Event.model_validate(record)
        event.id = place if event.id in (None, "") else event.id
        # Only a team's own backend writes to its topic, so this user is as good as a token's.
        user = record.get("user")
        return (
            Sighting(event, "declared", "", when)
            if user in (None, "")
            else Sighting(event, "signed", str(user), when)
        )
    action = ubi.action_of(record)
    if not (action.type and action.query):
        return None
    event = Event(type=action.type, query=action.query, id=action.search_id or place, results=action.results)
    return Sighting(event, "declared", action.user, when)


def _is_record(message: Message) -> bool:
    """The client would try again for ever after being refused. It recovers from other errors that are not fatal."""
    if (error := message.error()) and (error.fatal() or _is_refusal(error)):
        raise KafkaException(error)
    return not error


def _is_refusal(error: KafkaError) -> bool:
    return "AUTHORIZATION" in error.name() or "AUTHENTICATION" in error.name()


def _sorted_out(records: list[Message], now: float) -> tuple[list[Sighting], list[tuple[Message, str]]]:
    sightings, malformed = [], []
    for record in records:
        milliseconds = record.timestamp()[1]
        place = f"{record.partition()}/{record.offset()}/{milliseconds}"
        try:
            received = milliseconds / 1000 if milliseconds > 0 else now
            sightings.append(sighting_of(record.value() or b"", place, received, now))
        except ValidationError as error:
            malformed.append((record, "{loc}: {msg}".format_map(error.errors()[0])))
        except (ValueError, RecursionError) as error:
            malformed.append((record, str(error)))
    return [one for one in sightings if one], malformed


def _store(store: EventStore, versions: Versions, sightings: list[Sighting]) -> int:
    def attempt() -> int:
        live, head = versions.last_live(), Journal(versions.state, versions.collection).head()
        private = bool(live and live.manifest.has_private_searches(head))
        return len(store.store(versions.collection, sightings, private=private))

    for pause in RETRY_SECONDS:
        try:
            return attempt()
        except EngineError:
            time.sleep(pause)
    return attempt()


def _set_aside(producer: Producer, topic: str, malformed: list[tuple[Message, str]]) -> None:
    errors: list[object] = []
    for record, reason in malformed:
        producer.produce(
            topic,
            (value := record.value()) and value[:MAX_REJECT_BYTES],
            (key := record.key()) and key[:MAX_REJECT_BYTES],
            headers={"reason": reason[:MAX_REJECT_BYTES], "from": f"{record.partition()}/{record.offset()}"},
            on_delivery=lambda error, _: errors.append(error),
        )
    if producer.flush(60) or any(errors):
        raise ForetypeError(
            f"Could not set malformed records aside. Create the topic {topic}, or name another."
        )


def _commit(consumer: Consumer) -> None:
    try:
        consumer.commit(asynchronous=False)
    except KafkaException as error:  # After a rebalance, the next reader stores the batch again, harmlessly.
        if error.args[0].fatal() or _is_refusal(error.args[0]):
            raise
