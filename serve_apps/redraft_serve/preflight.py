"""What is checked before Ray starts or a model rolls out, so that a mistake costs no start-up and no outage."""

import os
import socket
from ipaddress import ip_address

from redraft.errors import ConfigError
from redraft.retrieval.backends import check_server
from redraft.state.bans import Bans
from redraft.state.teaching import taught_replies
from redraft.storage.model import ModelDirectory
from redraft_serve.http.access import API_KEY_VARIABLE
from redraft_serve.settings import Plan


def check_plan(plan: Plan) -> None:
    directory = ModelDirectory(plan.model, plan.overrides, plan.state)
    directory.files.verify()
    check_server(directory.config.index)
    Bans.read(directory.journal)
    taught_replies(directory.journal)


def check_address(host: str, port: int) -> None:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not ip_address(address[0]).is_loopback and not os.environ.get(API_KEY_VARIABLE):
            raise ConfigError(f"{host} is not a loopback address; set {API_KEY_VARIABLE} to serve on it")
        socket.create_server(address, family=family).close()
    except OSError as error:
        raise ConfigError(f"cannot listen on {host}:{port}: {error.strerror}") from None
