"""How long quick work takes while other requests wait for a service that does not answer."""

from argparse import Namespace
from time import sleep, time

from benchmarks.pipeline.rig import connected
from tests.fakes.linear import FakeLinear
from tests.fakes.server import Fault
from tests.fakes.slack import FakeSlack

WAITING = 24
HANG = Fault(delay=600)


def hanging(options: Namespace) -> None:
    _tracker_hangs(options)
    _other_workspace_hangs(options)


def _tracker_hangs(options: Namespace) -> None:
    with (
        FakeLinear() as linear,
        connected(
            lambda relay: relay.python("Workspace.objects.create(slug='sample')"),
            checkout=options.checkout,
            LINEAR_API_URL=linear.api_url,
        ) as rig,
    ):
        ticket, slack = linear.add_ticket("Slow login"), rig.slack
        rig.relay.run(
            *("connect", "linear", "--workspace=sample"),
            LINEAR_API_KEY=linear.key_of(linear.relay),
            LINEAR_ACCOUNT_IS_RELAY="yes",
        )
        rig.relay.serve()
        slack.hook = f"{rig.relay.url}/hooks/sample/slack"
        _help_seconds(slack)
        linear.choose_fault = lambda call: HANG
        asked = [slack.say(f"@Relay show {ticket.key}") for _ in range(WAITING)]
        print(f"Help, with {WAITING} requests waiting for Linear: {_times(slack)} (target 1 s)")
        told = [
            float(slack.wait_for_reply(post, timeout=900).ts) - float(post.ts) for post in asked
        ]
        print(f"  Those who wait first hear from Relay after at most {max(told):.1f} s")


def _other_workspace_hangs(options: Namespace) -> None:
    """One fake Slack serves both workspaces. It hangs on posts to the first one's channel."""
    with connected(checkout=options.checkout) as rig:
        slack = rig.slack
        rig.relay.python(
            "app = Connection.objects.get(service='slack')\n"
            "app.pk, app.workspace = None, Workspace.objects.create(slug='stuck')\n"
            "app.save()"
        )
        rig.relay.serve()
        slack.hook = healthy = f"{rig.relay.url}/hooks/sample/slack"
        _help_seconds(slack)
        stuck = slack.add_channel("stuck")
        slack.choose_fault = lambda call: (
            HANG if "postMessage" in call.path and stuck.encode() in call.body else None
        )
        slack.hook = f"{rig.relay.url}/hooks/stuck/slack"
        for _ in range(WAITING):
            slack.say("@Relay help", channel=stuck, user=next(rig.authors))
        slack.hook = healthy
        print(f"Help, with {WAITING} replies hanging in another workspace: {_times(slack)}")


def _times(slack: FakeSlack) -> str:
    """Asked at once, and then each second."""
    seconds = []
    for _ in range(5):
        seconds.append(_help_seconds(slack))
        sleep(1)
    return f"at worst {max(seconds):.2f} s in 5 tries"


def _help_seconds(slack: FakeSlack) -> float:
    start = time()
    return float(slack.wait_for_reply(slack.say("@Relay help"), timeout=900).ts) - start
