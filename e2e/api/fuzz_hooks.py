"""Keeps the fuzzed server from dialling addresses that the fuzzer made up."""

import schemathesis

DIALLED = {"canary", "heartbeat_url", "docker_host", "is_default", "notifications", "notify", "model", "oidc"}
MONITOR_WRITES = {"create_monitor", "update_monitor", "replace_monitor"}


def without_addresses(value):
    if isinstance(value, list):
        return [without_addresses(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {name: without_addresses(item) for name, item in value.items() if name not in DIALLED}


@schemathesis.hook
def before_call(context, case, kwargs):
    operation = case.operation.definition.raw["operationId"]
    if not isinstance(case.body, dict):
        return
    body = without_addresses(case.body)
    if operation in MONITOR_WRITES:
        body["active"] = False
    if operation == "apply_config" and isinstance(body.get("monitors"), list):
        body["monitors"] = [it | {"active": False} if isinstance(it, dict) else it for it in body["monitors"]]
    case.body = body
