"""A provider on loopback whose answers a test can spoil. The real `oidc-provider` is in provider.mjs."""

import json
import time
from base64 import b64decode
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import unquote_plus

from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import ECKey
from werkzeug.wrappers import Request, Response

from frontdesk_cli.sandbox.emulator import serving

CLIENT_ID, CLIENT_SECRET = "frontdesk", "a secret+with/signs"
SIGNING_KEY = ECKey.generate_key("P-256", {"kid": "1"})
ADA = {"sub": "1001", "email": "Ada@Acme.example", "email_verified": True, "groups": ["support"]}


@dataclass
class StandInProvider:
    issuer: str = ""
    asked: dict = field(default_factory=dict)  # the last authorization request
    id_claims: dict = field(default_factory=dict)
    userinfo: dict = field(default_factory=dict)
    sign: object = None  # claims -> an ID token, in place of the honest one

    def __call__(self, environ, start_response):
        status, body = self._answer(Request(environ))
        return Response(json.dumps(body), status)(environ, start_response)

    def _answer(self, request):
        match request.path:
            case "/.well-known/openid-configuration":
                names = ["authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri"]
                extras = {"issuer": self.issuer, "authorization_response_iss_parameter_supported": True}
                return 200, {name: f"{self.issuer}/{name}" for name in names} | extras
            case "/jwks_uri":
                return 200, {"keys": [SIGNING_KEY.as_dict(private=False)]}
            case "/userinfo_endpoint":
                return 200, {"sub": self.id_claims.get("sub")} | self.userinfo
        credentials = b64decode(request.headers["Authorization"].removeprefix("Basic ")).decode().split(":")
        if list(map(unquote_plus, credentials)) != [CLIENT_ID, CLIENT_SECRET]:
            return 401, {"error": "invalid_client"}
        if create_s256_code_challenge(request.form["code_verifier"]) != self.asked["code_challenge"]:
            return 400, {"error": "invalid_grant"}
        now = int(time.time())
        claims = {"iss": self.issuer, "aud": CLIENT_ID, "iat": now, "exp": now + 300, "nonce": self.asked["nonce"]}
        sign = self.sign or (lambda claims: jwt.encode({"alg": "ES256", "kid": "1"}, claims, SIGNING_KEY))
        return 200, {"id_token": sign(claims | self.id_claims), "access_token": "the-providers-token"}


@contextmanager
def running_provider():
    provider = StandInProvider()
    with serving(provider) as url:
        provider.issuer = url
        yield provider
