"""Gives Schemathesis's requests something real to act on, and keeps them from waiting."""

import os
from collections.abc import Callable
from itertools import count
from typing import Any

import requests
import schemathesis

numbers = count()


def call(method: str, path: str, body: Any = None) -> Any:
    url, headers = f"{os.environ['URL']}/v1/{path}", {"Authorization": f"Bearer {os.environ['KEY']}"}
    reply = requests.request(method, url, json=body, headers=headers, timeout=30)
    assert reply.ok, f"{path}: {reply.text}"
    return reply.json()


def post(path: str, **body: Any) -> Any:
    return call("POST", path, body)


def notification() -> str:
    return post("notifications", title="Done", message="All green")["id"]


def question() -> str:
    return post("interactions/request", kind="text", prompt="Why?")["id"]


def agent() -> str:
    return post("agents", agentId="checker", detached=True)["agent"]["agentId"]


def timer() -> str:
    owner = post("agents", agentId=f"sleeper{next(numbers)}", detached=True)["agent"]["agentId"]
    return post("timers", agentId=owner, every="1h", message="Wake up")["scheduleId"]


def host() -> str:
    return post("hosts", hostType="local_event", hostKey="checker")["hostId"]


def source() -> str:
    return post("sources", host=host(), streamKind="events", streamKey="builds")["sourceId"]


def subscription() -> str:
    return post("subscriptions", agentId=agent(), sourceId=source())["subscriptionId"]


def channel() -> str:
    """It is off, so nothing is sent."""
    if existing := call("GET", "channels"):
        return existing[0]["id"]
    secrets = {"endpoint_url": "https://127.0.0.1:1/"}
    config = {"allowPrivateNetwork": True}
    return post("channels", kind="webhook", name="phone", enabled=False, config=config, secrets=secrets)["id"]


def route() -> str:
    return post("routes", providerId=channel())["id"]


Maker = Callable[[], str]
BY_ROUTE: dict[str, Maker] = {
    "notifications": notification,
    "records": notification,
    "interactions": question,
    "agents": agent,
    "timers": timer,
    "hosts": host,
    "sources": source,
    "subscriptions": subscription,
    "channels": channel,
    "routes": route,
}
BY_FIELD: dict[str, Maker] = {"agentId": agent, "sourceId": source, "host": host, "providerId": channel}


@schemathesis.hook
def before_call(_: schemathesis.HookContext, case: schemathesis.Case, kwargs: Any) -> None:
    body = case.body if isinstance(case.body, dict) else {}
    # The broker would call it.
    body.pop("webhookUrl", None)
    if isinstance(body.get("waitMs"), int):
        body["waitMs"] = min(body["waitMs"], 1)
    if case.path.endswith("/wait"):
        # It answers at once for a question that is settled.
        case.path_parameters = {"id": question()}
        post(f"interactions/{case.path_parameters['id']}/cancel")
    # A generated id names nothing, so two in three become that of something new.
    elif next(numbers) % 3:
        if "{id}" in case.path and (make := BY_ROUTE.get(case.path.split("/")[2])):
            case.path_parameters = {"id": make()}
        body.update({name: make() for name, make in BY_FIELD.items() if isinstance(body.get(name), str)})
