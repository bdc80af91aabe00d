from contextlib import closing, suppress

import click
from rich.console import Console

from cli.common import collection_option, versions_of
from core.addresses import people_named
from core.settings import load_settings
from engine.connection import connect
from engine.stores.events import EventStore
from engine.stores.versions import Versions


@click.command()
@click.argument("topic")
@collection_option
@click.option("--brokers", default="localhost:9092", show_default=True, envvar="FORETYPE_KAFKA_BROKERS")
@click.option("--group", help="The consumer group.  [default: foretype.COLLECTION]")
@click.option("--rejects", metavar="TOPIC", help="Where malformed records go.  [default: TOPIC.rejected]")
def consume(topic: str, collection: str, brokers: str, group: str | None, rejects: str | None) -> None:
    """Store the events or UBI records of a Kafka topic, until stopped."""
    from indexer import kafka

    settings = load_settings()
    wanted = kafka.Topic(brokers, topic, group or f"foretype.{collection}", rejects or f"{topic}.rejected")
    with versions_of(settings, collection, may_be_new=True) as versions, suppress(KeyboardInterrupt):
        for stored, set_aside, passed_over in kafka.consume(settings, versions, wanted):
            click.echo(
                f"{stored} stored, {passed_over} passed over, {set_aside} set aside in {wanted.rejects}"
            )


@click.command()
@click.option(
    "--user", required=True, help="As in their tokens or their messages, or an IPv4 or IPv6 address."
)
def erase(user: str) -> None:
    """Erase a person's history and events, their name, and the phrases that only they wrote, in every collection."""
    from app.live.loading import remove_copies
    from indexer.erase import erase_author
    from indexer.progress import Steps

    settings, rewritten = load_settings(), 0
    with closing(connect(settings)) as engine:
        erased = EventStore(engine).forget(people_named(user))
        click.echo(f"Events erased: {erased:,}.")
        with (steps := Steps(Console(stderr=True))).bars:
            for name, replaced in erase_author(settings, engine, user, steps):
                rewritten += len(replaced)
                if (
                    replaced
                ):  # Running nodes delete their own copies. This machine may have some, and no node.
                    remove_copies(settings, name, but=[one.index for one in Versions(engine, name).all()])
                    click.echo(f"Versions of {name} rewritten without them: {len(replaced)}.")
                else:
                    click.echo(f"{name} has no author of that name or id.")
    if not (erased or rewritten):
        click.echo("If some should exist, check that FORETYPE_USER_KEY is the serving nodes' own.", err=True)


COMMANDS = (consume, erase)
