"""Settings, from flags, then `FORETYPE_*` variables, then ./foretype.toml."""

import os
import re
import secrets
import tomllib
from difflib import get_close_matches
from math import inf
from pathlib import Path
from typing import Annotated, Any, Literal

import pytimeparse2
from filelock import FileLock
from platformdirs import user_cache_path, user_data_path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ByteSize,
    ConfigDict,
    Field,
    IPvAnyNetwork,
    SecretStr,
    ValidationError,
)
from pydantic_settings import (
    BaseSettings,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)

from core.cache import DEFAULT_BUDGET
from core.errors import ForetypeError
from core.sources import OWN_EVENTS, Source

FORMAT = 1
MIN_SECRET_BYTES = 32
# No dots: they separate the parts of an index name.
NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")

_FLAG_VARIABLES = ("bind", "workers", "kafka_brokers")
# The tests' own, and those that Kubernetes sets for a service whose name starts with `foretype`.
_OTHERS_VARIABLE = re.compile(r"FORETYPE_(TEST_|\w*SERVICE_(HOST|PORT)|\w*PORT(_\d|=(tcp|udp)://))")


def checked_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise ValueError("use up to 64 lower-case letters, digits, - and _, starting with a letter or digit")
    return name


def seconds(text: str) -> float:
    """A duration such as `90s`, `1h` or `7d`."""
    parsed = pytimeparse2.parse(text) if text[-1:].isalpha() else None
    if not isinstance(parsed, int | float) or parsed <= 0:
        raise ValueError("write a duration with its unit, like 30m, 12h or 7d")
    return parsed


def _days(value: object) -> object:
    if not isinstance(value, str) or not value[-1:].isalpha():
        return value
    return inf if value == "none" else seconds(value) / 86_400


def _at_least(size: int) -> AfterValidator:
    def strong(secret: SecretStr) -> SecretStr:
        if len(secret.get_secret_value().encode()) < size or len(set(secret.get_secret_value())) < 5:
            raise ValueError(f"too weak: use at least {size} random bytes, as from `openssl rand -hex 32`")
        return secret

    return AfterValidator(strong)


def _as_option(value: object) -> object:
    return str(value).lower() if isinstance(value, int | float) else value


def _listed(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Secret = Annotated[SecretStr, _at_least(MIN_SECRET_BYTES)]
Days = Annotated[float, BeforeValidator(_days), Field(gt=0)]
Name = Annotated[str, AfterValidator(checked_name)]
Location = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


class LiveOptions(BaseModel):
    """The settings that serving nodes need too. They travel in each version's manifest."""

    allow: list[str] = []
    protect: list[str] = []
    corrections: bool = True
    never_correct: list[str] = []
    partial_matches: bool = True
    within: str = "category"  # with a catalogue, the facet in whose values searches are counted
    trends: bool = True
    public_searches: bool = False  # let events be published even beside private rows, code or messages
    trend_users: int = Field(10, ge=2)
    search_url: str | None = Field(None, pattern=r"^https?://.*\{searchTerms\}")  # for an address bar


class CollectionSettings(LiveOptions):
    """How one collection is built."""

    model_config = ConfigDict(extra="forbid")

    sources: list[Source] = []
    synonyms: Location | None = None
    half_life: Days | None = None  # tuned on the log itself unless it is set
    window: Days | None = None
    min_users: int = Field(3, ge=1)
    compose: bool | None = None  # unless it is set, only with searches or messages
    probes: dict[str, str] = {}  # a typed text, and a suggestion that it must get
    shards: int | None = Field(None, ge=1, le=1024)
    replicas: int | None = Field(None, ge=0)

    @property
    def has_company_data(self) -> bool:
        return any(source.is_company_data for source in self.sources)

    @property
    def has_searches(self) -> bool:
        return any(source.kind == "searches" for source in self.sources)

    @property
    def has_catalogue(self) -> bool:
        return any(source.catalogue for source in self.sources)

    @property
    def composes(self) -> bool:
        by_default = any(source.kind in ("searches", "messages") for source in self.sources)
        return by_default if self.compose is None else self.compose

    @property
    def learns_alone(self) -> bool:
        """Whether its own events are its only source, and are public."""
        return {(path, one.scope_cell) for one in self.sources for path in one.paths} == {(OWN_EVENTS, "")}


class Provider(BaseModel):
    """The company's OpenID Connect provider, whose tokens open some collections."""

    model_config = ConfigDict(extra="forbid")

    # Over plain HTTP, anyone on the way could put in keys of their own.
    jwks_url: str = Field(pattern=r"^(https://|http://(localhost|127\.0\.0\.1|\[::1\])[:/])")
    issuer: str = Field(min_length=1)
    audience: str = Field(min_length=1)
    collections: list[Name] = Field(min_length=1)
    scopes_claim: str = "groups"


class Settings(BaseSettings):
    """All that docs/settings.md lists."""

    model_config = SettingsConfigDict(
        env_prefix="FORETYPE_", env_ignore_empty=True, toml_file="foretype.toml"
    )

    format: int = Field(FORMAT, ge=1, le=FORMAT)
    home: Location = Field(default_factory=lambda: user_data_path("foretype"))
    cache: Location = Field(default_factory=lambda: user_cache_path("foretype"))

    engine_url: SecretStr | None = None  # secret, because a URL may hold a password
    engine_user: str | None = None
    engine_password: SecretStr | None = None
    engine_api_key: SecretStr | None = None
    engine_ca_file: Location | None = None
    engine_aws_region: str | None = None  # with it, requests are signed
    index_prefix: Name = "foretype"

    secret: Secret | None = None  # signs tokens
    previous_secret: Secret | None = None
    oidc: Provider | None = None
    admin_token: Annotated[SecretStr, _at_least(16)] | None = None
    user_key: Secret | None = None  # hashes users

    admin_bind: str | None = Field(None, pattern=r":[1-9]\d*$")  # HOST:PORT
    trusted_proxies: Annotated[list[IPvAnyNetwork], NoDecode, BeforeValidator(_listed)] = []
    events_per_minute: int = Field(600, ge=1)
    event_retention: Days = 90
    redis_url: SecretStr | None = None
    kafka: dict[str, Annotated[SecretStr, BeforeValidator(_as_option)]] = {}  # librdkafka's own options
    spark: str | None = None  # the master
    spark_scratch: str | None = None  # a folder or bucket that its executors can read

    table_budget: ByteSize = ByteSize(2 << 30)
    cache_budget: ByteSize = Field(ByteSize(DEFAULT_BUDGET), ge=1 << 20)
    memory_limit: ByteSize = Field(ByteSize(1536 << 20), ge=256 << 20)
    grace_seconds: float = Field(600, ge=0)

    deadline_seconds: float = Field(0.2, gt=0)
    max_age_seconds: int = Field(30, ge=0)

    collections: dict[Name, CollectionSettings] = {}

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls)

    @property
    def admin_port(self) -> int | None:
        return int(self.admin_bind.rpartition(":")[2]) if self.admin_bind else None

    def collection(self, name: str) -> CollectionSettings:
        return self.collections.get(name, CollectionSettings())

    def secret_or_local(self, name: Literal["secret", "admin_token"]) -> str:
        """A secret from the settings, or else one that is generated once and kept under the home."""
        if given := getattr(self, name):
            return str(given.get_secret_value())
        path = self.folder("secrets") / name
        with FileLock(path.with_suffix(".lock")):
            if not path.exists() or path.stat().st_size < MIN_SECRET_BYTES:
                path.touch(0o600)
                path.write_text(secrets.token_hex(32))
            return path.read_text().strip()

    def folder(self, *parts: str) -> Path:
        """A folder under the home that only this user can enter."""
        path = self.home / parts[0]
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self.home.joinpath(*parts)
        path.mkdir(parents=True, exist_ok=True)
        return path


def _refuse_unknown_variables() -> None:
    """A mistyped one would silently leave its setting at the default."""
    known = [f"FORETYPE_{name.upper()}" for name in (*Settings.model_fields, *_FLAG_VARIABLES)]
    for name, value in os.environ.items():
        is_ours = name.upper().startswith("FORETYPE_") and not _OTHERS_VARIABLE.match(f"{name}={value}")
        if is_ours and value and name.upper() not in known:
            [meant] = get_close_matches(name.upper(), known, n=1, cutoff=0)
            raise ForetypeError(f"{name} is not a setting. The nearest is {meant}. See docs/settings.md.")


def load_settings(**flags: Any) -> Settings:
    _refuse_unknown_variables()
    try:
        return Settings(**flags)
    except tomllib.TOMLDecodeError as error:
        raise ForetypeError(f"foretype.toml is not valid TOML: {error}") from None
    except ValidationError as error:
        # Not the error's own text, which quotes the values and so could show a password.
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise ForetypeError(f"Bad setting in FORETYPE_* or foretype.toml. {'; '.join(faults)}") from None
