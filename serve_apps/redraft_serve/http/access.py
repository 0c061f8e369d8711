"""Who may call what."""

import hmac
import os
from ipaddress import ip_address

from fastapi import HTTPException
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPBearer

API_KEY_VARIABLE, ADMIN_KEY_VARIABLE = "REDRAFT_API_KEY", "REDRAFT_ADMIN_KEY"


class _Key(HTTPBearer):
    """As a security scheme, it is in the OpenAPI document."""

    def __init__(self, variable: str) -> None:
        super().__init__(scheme_name=variable)
        self._api, self._admin = (os.environ.get(name, "").strip() for name in (API_KEY_VARIABLE, ADMIN_KEY_VARIABLE))

    def _demand(self, request: HTTPConnection, *keys: str) -> None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        presented = token.encode("latin-1")  # which gives back the header's own bytes
        if scheme.lower() != "bearer" or not any(key and hmac.compare_digest(presented, key.encode()) for key in keys):
            raise HTTPException(401, f"this needs {self.scheme_name} as a bearer token", {"WWW-Authenticate": "Bearer"})


class ApiKey(_Key):
    def __init__(self) -> None:
        super().__init__(API_KEY_VARIABLE)

    async def __call__(self, request: HTTPConnection) -> None:
        if self._api:
            self._demand(request, self._api, self._admin)
        # Whoever configured Ray's proxy may have opened it to the network.
        elif not ip_address(request.scope["server"][0]).is_loopback:
            raise HTTPException(403, f"without {API_KEY_VARIABLE}, the service answers on loopback only")


class AdminKey(_Key):
    def __init__(self) -> None:
        super().__init__(ADMIN_KEY_VARIABLE)

    async def __call__(self, request: HTTPConnection) -> None:
        if not self._admin:
            raise HTTPException(403, f"this is off until the service is started with {ADMIN_KEY_VARIABLE}")
        self._demand(request, self._admin)
