"""Each way of reaching the model and GitHub, against stand-ins that check the address and the credential."""

import base64
import json
import re
import struct
import zlib
from dataclasses import replace
from email.message import Message
from urllib.parse import parse_qs

import pytest
from cli.samples import fixwright, repository
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from fixwright.agent.budget import price
from fixwright.cli.terminal import on_github
from fixwright.values.errors import Failure
from fixwright.workspace.checkout import Checkout
from rig.claude import KEY, Turn, bash, error
from rig.github import TOKEN
from rig.remote import git
from rig.server import Response, Server
from rig.world import FIX, FIXED

SECRET = "provider-dummy-credential-0123456789"
SONNET = "claude-sonnet-5-5"
DENIED = error(401, "authentication_error", "bad credential")


@pytest.fixture
def serve():
    servers = []

    def start(answer):
        servers.append(Server(answer))
        return servers[-1].url

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def run(world, serve):
    """A comment's run with no Anthropic key. No library looks for a metadata service, or gets past loopback."""
    dead_end = serve(lambda _: Response(403))
    closed = {"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true", "no_proxy": "127.0.0.1"}
    closed |= dict.fromkeys(("http_proxy", "https_proxy"), dead_end)
    closed |= dict.fromkeys(("GCE_METADATA_HOST", "GCE_METADATA_IP"), dead_end.removeprefix("http://"))

    def start(env, *turns, **inputs):
        world.claude.script(*turns, [bash("env"), FIX])
        job = world.run(world.comment(), env={**closed, **env}, **{"anthropic_api_key": "", **inputs})
        assert SECRET not in job.log + job.summary + world.claude.sent + "".join(world.replies)
        return job

    return start


def relay(world, request, **fields):
    """The scripted model's answer to a request that a provider has accepted."""
    headers = Message()
    headers["x-api-key"] = KEY
    body = json.dumps({**request.json, **fields}).encode()
    return world.claude._answer(replace(request, path="/v1/messages", headers=headers, body=body))


def assert_delivered(world, job, model):
    assert (job["outcome"], job["stop"]) == ("opened", "finished")
    assert world.remote.read(world.head, "cart.py") == FIXED
    assert float(job["cost_usd"]) == pytest.approx(sum(price(model, usage) for usage in world.claude.usage), abs=1e-4)


def frame(event):
    """One message of AWS's binary event stream."""
    if event["type"] == "error":
        names, body = {":message-type": "exception", ":exception-type": "throttlingException"}, event["error"]
    else:
        names = {":message-type": "event", ":event-type": "chunk"}
        body = {"bytes": base64.b64encode(json.dumps(event).encode()).decode()}
    headers = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in names.items()
    )
    payload = json.dumps(body).encode()
    message = struct.pack(">II", len(headers) + len(payload) + 16, len(headers))
    message += struct.pack(">I", zlib.crc32(message)) + headers + payload
    return message + struct.pack(">I", zlib.crc32(message))


@pytest.mark.parametrize(
    ("credentials", "header", "turns"),
    [
        (
            {"AWS_ACCESS_KEY_ID": "DUMMY", "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_SESSION_TOKEN": SECRET},
            r"AWS4-HMAC-SHA256 Credential=DUMMY/\d+/eu-west-1/bedrock/.*",
            [],
        ),
        ({"AWS_BEARER_TOKEN_BEDROCK": SECRET}, f"Bearer {SECRET}", [Turn([FIX], fault="overloaded")]),
    ],
    ids=["signed", "key, and a stream that breaks off"],
)
def test_bedrock(world, serve, run, credentials, header, turns):
    model = f"eu.anthropic.{SONNET}-v1:0"

    def bedrock(request):
        if not re.fullmatch(header, request.headers["Authorization"]) or KEY in str(request.headers):
            return DENIED
        assert request.path == f"/model/{model}/invoke-with-response-stream"
        events = re.findall(rb"data: (.*)", relay(world, request, model=model, stream=True).body)
        stream = b"".join(frame(json.loads(event)) for event in events)
        return Response(200, stream, {"Content-Type": "application/vnd.amazon.eventstream"})

    env = {"ANTHROPIC_BEDROCK_BASE_URL": serve(bedrock), "AWS_REGION": "eu-west-1", "ANTHROPIC_API_KEY": KEY}
    job = run(env | credentials, *turns, provider="bedrock", model=model)
    if turns:
        assert (job["outcome"], job["stop"], len(world.claude.requests)) == ("opened", "finished", 3)
    else:
        assert_delivered(world, job, SONNET)


def test_vertex(world, serve, run):
    model = f"{SONNET}@20260801"

    def google(request):
        if request.path == "/token":
            assert "assertion" in parse_qs(request.body.decode())
            return Response(200, {"access_token": SECRET, "expires_in": 3600})
        assert (
            request.path == f"/v1/projects/shop/locations/global/publishers/anthropic/models/{model}:streamRawPredict"
        )
        return relay(world, request, model=model) if request.headers["Authorization"] == f"Bearer {SECRET}" else DENIED

    url, key = serve(google), rsa.generate_private_key(65537, 2048)
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    account = {"type": "service_account", "client_email": "bot@example.com", "token_uri": f"{url}/token"}
    file = world.workspace / "gha-creds-1.json"  # where Google's action leaves it
    file.write_text(json.dumps({**account, "private_key": pem.decode()}))
    env = {"GOOGLE_APPLICATION_CREDENTIALS": str(file), "GOOGLE_CLOUD_PROJECT": "shop", "CLOUD_ML_REGION": "global"}
    env["ANTHROPIC_VERTEX_BASE_URL"] = f"{url}/v1"
    assert_delivered(world, run(env, bash("cat gha-creds-1.json"), provider="vertex", model=model), SONNET)
    assert "PRIVATE KEY" not in world.claude.sent


@pytest.mark.parametrize("entra", [False, True])
def test_foundry(world, serve, run, entra):
    def foundry(request):
        assert request.path == "/anthropic/v1/messages"
        given = (
            request.headers["Authorization"] == f"Bearer {SECRET}" if entra else request.headers["api-key"] == SECRET
        )
        return relay(world, request) if given and KEY not in str(request.headers) else DENIED

    env = {"ANTHROPIC_FOUNDRY_BASE_URL": f"{serve(foundry)}/anthropic", "ANTHROPIC_API_KEY": KEY}
    env["ANTHROPIC_FOUNDRY_AUTH_TOKEN"] = SECRET * entra
    job = run(env, provider="foundry", model=SONNET, anthropic_api_key=SECRET * (not entra))
    assert_delivered(world, job, SONNET)


def test_a_gateway(world, serve, run):
    def gateway(request):
        seen = request.path, request.headers["Authorization"], request.headers["X-Team"]
        return relay(world, request) if seen == ("/claude/v1/messages", f"Bearer {SECRET}", "shop") else DENIED

    env = {"ANTHROPIC_BASE_URL": f"{serve(gateway)}/claude", "ANTHROPIC_AUTH_TOKEN": SECRET}
    assert_delivered(world, run(env | {"ANTHROPIC_CUSTOM_HEADERS": "X-Team: shop"}, model=SONNET), SONNET)


PROFILE = f"global.anthropic.{SONNET}"
NO_RIGHT = "User: arn:aws:sts::1:assumed-role/bot is not authorized to perform: bedrock:CountTokens"


@pytest.mark.parametrize(
    ("provider", "model", "status", "said", "states"),
    [
        ("bedrock", PROFILE, 200, "", ["ok", "ok"]),
        ("bedrock", PROFILE, 400, "The provided model identifier is invalid.", ["ok", "unknown"]),
        ("bedrock", PROFILE, 403, NO_RIGHT, ["ok", "unknown"]),
        ("bedrock", PROFILE, 403, "The security token included in the request is invalid.", ["failed", "unknown"]),
        ("bedrock", f"anthropic.{SONNET}", 200, "", ["ok", "failed"]),
        ("bedrock", SONNET, 400, "The provided model identifier is invalid.", ["ok", "failed"]),
        ("foundry", "prod", 404, "The API deployment for this resource does not exist.", ["ok", "failed"]),
        ("anthropic", SONNET, 404, "This model is not open to your account.", ["ok", "failed"]),
        ("anthropic", SONNET, 400, "This model does not support count_tokens.", ["unknown", "unknown"]),
    ],
)
def test_doctor_says_only_what_counting_tokens_can_tell(tmp_path, serve, provider, model, status, said, states):
    def counter(request):
        assert re.search("count.tokens$", request.path), "nothing is paid for"
        return Response(status, {"message": said, "inputTokens": 9})

    env = dict.fromkeys(
        ("ANTHROPIC_BASE_URL", "ANTHROPIC_BEDROCK_BASE_URL", "ANTHROPIC_FOUNDRY_BASE_URL"), serve(counter)
    )
    env |= dict.fromkeys(("ANTHROPIC_API_KEY", "ANTHROPIC_FOUNDRY_API_KEY", "AWS_BEARER_TOKEN_BEDROCK"), SECRET)
    env |= {"AWS_REGION": "eu-west-1", "AWS_EC2_METADATA_DISABLED": "true"}
    folder = repository(tmp_path, {"a": ""})
    printed = "".join(fixwright(folder, "doctor", "--provider", provider, "--model", model, **env)[1:])
    assert re.findall(r"(?m)^. (\w+) +(?:Key|Model):", printed) == states, printed


FEDERATED = {"ANTHROPIC_FEDERATION_RULE_ID": "fdrl_1", "ANTHROPIC_ORGANIZATION_ID": "org-1"}


def test_federation_takes_a_fresh_token_for_each_exchange(world, serve, run):
    asked, used = [], []

    def issuer(request):
        asked.append((request.headers["Authorization"], request.query))
        return Response(200, {"value": f"jwt-{len(asked)}"}) if asked[1:] else Response(503)

    def anthropic(request):
        if request.path != "/v1/oauth/token":
            return relay(world, request) if request.headers["Authorization"] == f"Bearer {SECRET}" else DENIED
        if request.json["assertion"] in used or request.json["federation_rule_id"] != "fdrl_1":
            return Response(401, {"error": "jti_reused"})
        used.append(request.json["assertion"])
        return Response(200, {"access_token": SECRET, "token_type": "Bearer", "expires_in": 1})

    env = {"ACTIONS_ID_TOKEN_REQUEST_URL": f"{serve(issuer)}/?v=2", "ACTIONS_ID_TOKEN_REQUEST_TOKEN": SECRET}
    assert_delivered(world, run({**env, **FEDERATED, "ANTHROPIC_BASE_URL": serve(anthropic)}, model=SONNET), SONNET)
    assert used == ["jwt-2", "jwt-3"]
    assert asked == [(f"Bearer {SECRET}", {"v": "2", "audience": "https://api.anthropic.com"})] * 3


def test_federation_without_a_token_costs_nothing(serve, run):
    job = run({**FEDERATED, "ACTIONS_ID_TOKEN_REQUEST_URL": serve(lambda _: Response(403))})
    assert (job["outcome"], job["cost_usd"]) == ("failed", "0") and "no OIDC token" in job["reason"]


@pytest.mark.parametrize(
    ("provider", "env", "remedy"),
    [
        ("anthropic", FEDERATED, "`id-token: write`"),
        ("bedrock", {}, "AWS_REGION"),
        ("vertex", {"CLOUD_ML_REGION": "global"}, "ANTHROPIC_VERTEX_PROJECT_ID"),
        ("foundry", {}, "ANTHROPIC_FOUNDRY_RESOURCE"),
    ],
)
def test_a_missing_setting_is_named(run, provider, env, remedy):
    job = run(env, provider=provider)
    assert job["outcome"] == "failed" and remedy in job["reason"]


@pytest.mark.parametrize(
    ("name", "known"),
    [
        (f"global.anthropic.{SONNET}", SONNET),
        ("anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5"),
        ("us.anthropic.claude-opus-4-6-v1", "claude-opus-4-6"),
        ("arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-5-5", "claude-opus-5-5"),
        ("claude-haiku-4-5@20251001", "claude-haiku-4-5"),
        (f"anthropic/{SONNET}", SONNET),
    ],
)
def test_each_clouds_name_finds_its_price(name, known):
    usage = {"input_tokens": 1000, "output_tokens": 1000}
    assert price(name, usage) == price(known, usage) < price("a-deployment-of-ours", usage)


# GitHub


@pytest.mark.parametrize("token", ["ghs_DummyAppToken0123456789", "ghp_Dummy0123456789", "github_pat_Dummy_0123456789"])
def test_app_and_personal_tokens_on_an_enterprise_server(world, serve, token):
    def enterprise(request):
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if (base64.b64decode(given).decode().partition(":")[2] if scheme == "Basic" else given) != token:
            return Response(401, {"message": "Bad credentials"})
        request.headers.replace_header("Authorization", f"token {TOKEN}")
        return world.github._answer(request)

    url = serve(enterprise)
    env = {"GITHUB_SERVER_URL": url, "GITHUB_API_URL": f"{url}/api/v3", "FIXWRIGHT_OWN_TOKEN": "true"}
    world.claude.script(FIX)
    job = world.run(world.comment(), env=env, github_token=token)
    assert job["outcome"] == "opened" and token not in job.log + world.pull["body"]


def test_a_terminal_run_publishes_to_an_enterprise_server(world):
    world.checkout()
    world.claude.script(FIX)
    env = {"GITHUB_SERVER_URL": world.github.server.url, "GH_ENTERPRISE_TOKEN": TOKEN, "GITHUB_TOKEN": "ghp_ForDotCom"}
    env |= {"ANTHROPIC_BASE_URL": world.claude.server.url, "ANTHROPIC_API_KEY": KEY}
    assert fixwright(world.workspace, "run", "Mend the total", "--publish", **env)[0] == 0
    assert world.remote.read(world.head, "cart.py") == FIXED


def destination(folder, origin, **environ):
    """Where a token would go. Nothing is sent."""
    git(repository(folder, {"a": ""}), "remote", "add", "origin", origin)
    job, token = on_github(Checkout.find(folder), environ)
    return job.url, job.api_url, token


@pytest.mark.parametrize(
    ("origin", "host", "api", "token"),
    [
        ("git@github.com:a/b.git", "github.com", "https://api.github.com", "public"),
        ("ssh://git@git.example:2222/a/b", "git.example", "https://git.example/api/v3", "enterprise"),
        ("https://me@git.example/a/b.git/", "git.example", "https://git.example/api/v3", "enterprise"),
    ],
)
def test_each_host_gets_its_own_token(tmp_path, origin, host, api, token):
    found = destination(tmp_path, origin, GH_HOST=host, GITHUB_TOKEN="public", GH_ENTERPRISE_TOKEN="enterprise")
    assert found == (f"https://{host}/a/b", api, token)


@pytest.mark.parametrize("origin", ["https://git.example/a/b", "https://github.com/a/b"])
def test_an_enterprise_token_goes_to_no_host_that_was_not_named(tmp_path, origin):
    with pytest.raises(Failure):
        destination(tmp_path, origin, GH_ENTERPRISE_TOKEN="enterprise")
