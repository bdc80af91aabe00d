"""Requests signed with AWS Signature Version 4, for Amazon OpenSearch Service."""

from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from elastic_transport import HttpHeaders, Urllib3HttpNode

from core.errors import missing_extra
from engine.refusals import EngineError

with missing_extra("aws"):
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError
    from botocore.session import Session


def signing_node(region: str) -> type[Urllib3HttpNode]:
    """botocore finds the credentials, and renews those that expire."""
    session = Session()

    class SigningNode(Urllib3HttpNode):
        """A connection that signs each request with AWS Signature Version 4."""

        def perform_request(  # type: ignore[override]
            self, method: str, target: str, body: bytes | None = None, headers: Any = None, **options: Any
        ) -> Any:
            target = _encoded(target)
            request = AWSRequest(method, self.base_url + target, data=body)
            try:
                if not (credentials := session.get_credentials()):
                    raise NoCredentialsError
                SigV4Auth(credentials.get_frozen_credentials(), "es", region).add_auth(request)
            except (BotoCoreError, ClientError) as error:
                raise EngineError(f"Requests to the engine cannot be signed for AWS: {error}.") from None
            signed = HttpHeaders({**(headers or {}), **request.headers})
            return super().perform_request(method, target, body, signed, **options)

    return SigningNode


def _encoded(target: str) -> str:
    """AWS signs a query with `*`, `,` and `:` percent-encoded, and botocore signs it as it is given."""
    path, _, query = target.partition("?")
    encoded = urlencode(parse_qsl(query, keep_blank_values=True), quote_via=quote)
    return f"{path}?{encoded}" if encoded else path
